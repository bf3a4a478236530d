#!/bin/sh
# Records runs.csv anew, best on a quiet machine. Its first row is the fault of space.toml.
cd "$(dirname "$0")" && exec etiology repair --space space.toml --minimize cpu_seconds \
  --run 'sh measure.sh' --budget 80 --save runs.csv \
  --ignore max_rss_bytes,minor_page_faults,major_page_faults \
  --ignore voluntary_context_switches,involuntary_context_switches
