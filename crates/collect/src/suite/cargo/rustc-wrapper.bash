#!/usr/bin/env bash
# Adds coverage to the workspace's own crates, and leaves dependencies and the user's flags alone.
# Other shells would drop variables such as CARGO_BIN_EXE_my-tool.
exec "$@" FLAGS
