#!/bin/sh
# Runs a small order-book workload in sqlite3 under the settings in ETIOLOGY_* (see space.toml),
# and prints SQLite's own counters as events.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sqlite3 -bail "$work/shop.db" >"$work/stats" <<SQL
PRAGMA page_size = $ETIOLOGY_PAGE_SIZE;
PRAGMA auto_vacuum = $ETIOLOGY_AUTO_VACUUM;
PRAGMA automatic_index = $ETIOLOGY_AUTOMATIC_INDEX;
PRAGMA cache_size = -$ETIOLOGY_CACHE_KIB;
PRAGMA cell_size_check = $ETIOLOGY_CELL_SIZE_CHECK;
PRAGMA foreign_keys = $ETIOLOGY_FOREIGN_KEYS;
PRAGMA journal_mode = $ETIOLOGY_JOURNAL_MODE;
PRAGMA locking_mode = $ETIOLOGY_LOCKING_MODE;
PRAGMA recursive_triggers = $ETIOLOGY_RECURSIVE_TRIGGERS;
PRAGMA secure_delete = $ETIOLOGY_SECURE_DELETE;
PRAGMA synchronous = $ETIOLOGY_SYNCHRONOUS;
PRAGMA temp_store = $ETIOLOGY_TEMP_STORE;
PRAGMA threads = $ETIOLOGY_THREADS;

BEGIN;
CREATE TABLE customers (id INTEGER, region INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, code INTEGER, price INTEGER);
CREATE INDEX orders_by_code ON orders (code, price);
CREATE INDEX orders_by_price ON orders (price, code);
.stats on
INSERT INTO customers SELECT value, value % 7 FROM generate_series(1, 120);
INSERT INTO orders SELECT value, value * 31 % 2000, value * 7919 % 100003, value * 104729 % 9973
  FROM generate_series(1, 16000);
COMMIT;
SELECT region, sum(price) FROM orders JOIN customers ON customers.id = customer GROUP BY region;
SELECT sum(customer) FROM orders WHERE code > 0;
SQL

awk -F: '
  /^Page cache misses/     { misses += $2 }
  /^Page cache writes/     { writes += $2 }
  /^Fullscan Steps/        { scanned += $2 }
  END { printf "{\"cache_misses\": %d, \"page_writes\": %d, \"rows_scanned\": %d}\n", misses, writes, scanned }
' "$work/stats"
