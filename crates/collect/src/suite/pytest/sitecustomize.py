"""Starts tracing in Python processes that a test starts, then runs the `sitecustomize` it hides."""

import os
import sys

if os.environ.get("ETIOLOGY_CONTEXT") and sys.version_info >= (3, 8):  # noqa: UP036
    try:
        from etiology_tracer import TRACER

        TRACER.resume()
    except (KeyError, OSError):  # The test passed on only some variables, or the run is over.
        pass

path, this = sys.path[:], sys.modules.pop("sitecustomize")
sys.path[:] = [entry for entry in path if entry != os.path.dirname(__file__)]
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = this
finally:
    sys.path.insert(0, os.path.dirname(__file__))
