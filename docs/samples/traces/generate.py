#!/usr/bin/env python3
"""Simulates an online shop, and writes the samples in this folder.

In slow.csv `catalog` is slow. In canary.jsonl.gz, from 09:30 on, the canary release of `payment`
fails half of its requests.
"""

import csv
import gzip
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

MS = 1_000_000
TURN = 1_715_938_200 * 1000 * MS  # 2024-05-17T09:30:00Z
TIMEOUT = 400 * MS

# Each operation's mean work in milliseconds, and what it calls, in order.
SHOP: dict[str, tuple[float, list[str]]] = {
    "frontend:GET /product": (4, ["catalog:GetProduct", "recommend:List", "currency:Convert"]),
    "frontend:GET /cart": (3, ["cart:GetCart", "shipping:Quote", "currency:Convert"]),
    "frontend:POST /checkout": (3, ["checkout:PlaceOrder", "recommend:List"]),
    "frontend:GET /healthz": (0.2, []),
    "checkout:PlaceOrder": (
        6,
        ["cart:GetCart", "catalog:GetProduct", "payment:Charge", "shipping:Ship", "email:Send"],
    ),
    "recommend:List": (9, ["catalog:ListProducts"]),
    "catalog:GetProduct": (2, ["catalog:SELECT product"]),
    "catalog:ListProducts": (3, ["catalog:SELECT products"]),
    "catalog:SELECT product": (2, []),
    "catalog:SELECT products": (5, []),
    "cart:GetCart": (2, ["cart:HGET"]),
    "cart:HGET": (1, []),
    "payment:Charge": (15, ["fraud:Score", "payment:INSERT charge"]),
    "payment:INSERT charge": (3, []),
    "fraud:Score": (12, []),
    "shipping:Quote": (5, []),
    "shipping:Ship": (8, ["shipping:INSERT parcel"]),
    "shipping:INSERT parcel": (3, []),
    "currency:Convert": (1.5, []),
    "email:Send": (10, []),
}
ENTRIES = [name for name in SHOP if name.startswith("frontend:")]
FAULTS = ("slow", "stalls", "delay", "canary", "down", "returns", "wrong", "flaky")


@dataclass
class Span:
    trace: str
    id: str
    parent: str
    service: str
    operation: str
    kind: str
    start: int
    end: int = 0
    error: bool = False
    version: str = "1.4"
    peer: str = ""


@dataclass
class Shop:
    """`faults` gives a service one of FAULTS. `clients` says whether calls have spans."""

    rng: random.Random
    faults: dict[str, str]
    clients: bool = True
    spans: list[Span] = field(default_factory=list)

    def period(self, start: int, traces: int) -> list[Span]:
        for number in range(traces):
            root = Span(f"{self.rng.getrandbits(128):032x}", "", "", "", "", "", 0)
            entry = self.rng.choices(ENTRIES, [4, 2, 3, 1])[0]
            self.run(root, entry, start + number * 2000 * MS)
        return self.spans

    def open(self, parent: Span, name: str, kind: str, start: int) -> Span:
        service, operation = name.split(":")
        number = f"{self.rng.getrandbits(64):016x}"
        span = Span(parent.trace, number, parent.id, service, operation, kind, start)
        if kind != "server":
            span.version = parent.version
        elif self.rng.random() < 0.4:
            span.version = "1.5-canary"
        self.spans.append(span)
        return span

    def strikes(self, service: str, fault: str, chance: float) -> bool:
        return self.faults.get(service) == fault and self.rng.random() < chance

    def run(self, parent: Span, name: str, start: int) -> Span:
        local = name.startswith(parent.service + ":")
        span = self.open(parent, name, "internal" if local else "server", start)
        mean, calls = SHOP[name]
        work = self.rng.gammavariate(6, mean / 6)
        work *= 6 if self.strikes(span.service, "slow", 1) else 1
        work += 900 if not local and self.strikes(span.service, "stalls", 0.2) else 0
        now = start + int(work * MS)
        if not local:
            span.error = self.strikes(span.service, "flaky", 0.4) or (
                span.version != "1.4" and self.strikes(span.service, "canary", 0.5)
            )
        for callee in [] if span.error or self.strikes(span.service, "returns", 0.5) else calls:
            now, span.error = self.call(span, callee, now)
            if span.error and span.service == "recommend":  # It alone tries again.
                now, span.error = self.call(span, callee, now)
            remote = callee.split(":")[0]
            if span.error or (remote != span.service and self.strikes(remote, "wrong", 0.5)):
                break
        span.end = now + MS // 10
        return span

    def call(self, caller: Span, name: str, start: int) -> tuple[int, bool]:
        service, operation = name.split(":")
        if service == caller.service:
            span = self.run(caller, name, start)
            return span.end, span.error
        client = caller
        if self.clients:
            client = self.open(caller, f"{caller.service}:{operation}", "client", start)
            client.peer = f"{service}.shop.svc"
        way = int(self.rng.uniform(0.2, 0.6) * MS) + 30 * MS * self.strikes(service, "delay", 1)
        end, error = start + way, True
        if not self.strikes(service, "down", 1):
            server = self.run(client, name, start + way)
            end, error = server.end + way, server.error
        if end - start > TIMEOUT:
            end, error = start + TIMEOUT, True
        if self.clients:
            client.end, client.error = end, error
        return end, error


def write_csv(path: Path, spans: Iterable[Span]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        header = "trace_id span_id parent_id service operation kind start_us duration_us status"
        table.writerow([*header.split(), "version", "server.address"])
        for s in spans:
            times = [s.start // 1000, (s.end - s.start) // 1000]
            state = ["error" if s.error else "ok", s.version, s.peer]
            table.writerow(
                [s.trace, s.id, s.parent, s.service, s.operation, s.kind, *times, *state]
            )


def attributes(pairs: dict[str, str]) -> list[object]:
    return [{"key": key, "value": {"stringValue": text}} for key, text in pairs.items() if text]


def otlp_lines(spans: Iterable[Span]) -> Iterable[str]:
    """A line for each process, as a collector's file exporter batches them."""

    def process(span: Span) -> tuple[int, str, str]:
        return span.start // (10_000 * MS), span.service, span.version

    for (_, service, version), batch in groupby(sorted(spans, key=process), process):
        encoded = [
            {
                "traceId": span.trace,
                "spanId": span.id,
                "parentSpanId": span.parent,
                "name": span.operation,
                "kind": ["internal", "server", "client"].index(span.kind) + 1,
                "startTimeUnixNano": str(span.start),
                "endTimeUnixNano": str(span.end),
                "attributes": attributes({"server.address": span.peer}),
                "status": {"code": 2} if span.error else {},
            }
            for span in batch
        ]
        resource = {"attributes": attributes({"service.name": service, "service.version": version})}
        line = {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": encoded}]}]}
        yield json.dumps(line, separators=(",", ":")) + "\n"


def main() -> None:
    folder, rng = Path(__file__).parent, random.Random(1)
    write_csv(folder / "healthy.csv", Shop(rng, {}).period(TURN - 120_000 * MS, 30))
    write_csv(folder / "slow.csv", Shop(rng, {"catalog": "slow"}).period(TURN, 30))
    before = Shop(rng, {}).period(TURN - 300_000 * MS, 150)
    after = Shop(rng, {"payment": "canary"}).period(TURN, 250)
    text = "".join(otlp_lines(before + after))
    (folder / "canary.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
