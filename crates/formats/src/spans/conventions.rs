//! What OpenTelemetry's and Kubernetes's conventions say about a span, in any format.

use etiology_evidence::traces::{Kind, Value};

/// A kind from its name, with or without `SPAN_KIND_`, or from its number in OTLP.
pub(super) fn kind(text: &str) -> Kind {
    const KINDS: [(&str, &str, Kind); 5] = [
        ("1", "internal", Kind::Internal),
        ("2", "server", Kind::Server),
        ("3", "client", Kind::Client),
        ("4", "producer", Kind::Producer),
        ("5", "consumer", Kind::Consumer),
    ];
    let word = text.rsplit(['_', '.']).next().unwrap_or(text);
    let found =
        KINDS.iter().find(|(number, name, _)| text == *number || word.eq_ignore_ascii_case(name));
    found.map_or(Kind::Unspecified, |found| found.2)
}

/// Whether attributes report an error: OpenTracing's flag, OpenTelemetry's status as Jaeger stores
/// it, or an HTTP status of the server's own failure.
pub(super) fn reports_error(attributes: &[(&str, Value<'_>)]) -> bool {
    attributes.iter().any(|&attribute| match attribute {
        ("error" | "Error" | "ERROR", Value::Category(flag)) => flag.eq_ignore_ascii_case("true"),
        ("error" | "Error" | "ERROR", Value::Number(flag)) => flag == 1.0,
        ("otel.status_code", Value::Number(code)) => code == 2.0,
        ("otel.status_code", Value::Category(status)) => status.eq_ignore_ascii_case("error"),
        ("http.status_code" | "http.response.status_code" | "http_status_code", status) => {
            match status {
                Value::Number(code) => code >= 500.0,
                Value::Category(code) => code.len() == 3 && code.starts_with('5'),
                Value::Missing => false,
            }
        }
        _ => false,
    })
}

/// The service of a resource. One that was given no name is known by its Kubernetes workload.
pub(super) fn service<'a>(resource: &[(&str, Value<'a>)]) -> &'a str {
    let label = |wanted: &str| {
        resource.iter().find_map(|&(key, value)| match value {
            Value::Category(text) if key == wanted && !text.is_empty() => Some(text),
            _ => None,
        })
    };
    let name = label("service.name");
    name.filter(|name| !name.starts_with("unknown_service"))
        .or_else(|| label("k8s.deployment.name"))
        .or_else(|| label("k8s.pod.name").map(workload))
        .or(name)
        .unwrap_or("unknown_service")
}

/// A pod's name without what its controller added: a Deployment's hash and suffix, a DaemonSet's
/// suffix, or a StatefulSet's ordinal.
pub(super) fn workload(pod: &str) -> &str {
    // Kubernetes draws suffixes without vowels, so that they spell no words.
    let drawn = |part: &str| part.bytes().all(|b| b"bcdfghjklmnpqrstvwxz2456789".contains(&b));
    let Some((rest, suffix)) = pod.rsplit_once('-') else { return pod };
    if let Some((name, hash)) = rest.rsplit_once('-') {
        let hexadecimal = hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        if suffix.len() == 5 && (5..=10).contains(&hash.len()) && (drawn(hash) || hexadecimal) {
            return name;
        }
    }
    let is_ordinal = !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit());
    if is_ordinal || suffix.len() == 5 && drawn(suffix) { rest } else { pod }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_is_known_by_its_workload() {
        assert_eq!(workload("seat-map-6f6cfc45b-h5m2n"), "seat-map");
        assert_eq!(workload("kafka-broker-2"), "kafka-broker");
        assert_eq!(workload("log-agent-x7k2p"), "log-agent");
        assert_eq!(workload("order-status-cache"), "order-status-cache");
    }
}
