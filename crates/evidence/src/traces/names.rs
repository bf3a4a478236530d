//! Ids and operation names in the forms under which they are compared.

use std::borrow::Cow;

/// The number that an id stands for. Hexadecimal ids are equal whatever their letter case and
/// leading zeros, which Jaeger drops; any other text is hashed (FNV-1a).
pub(super) fn id_number(id: &str) -> u128 {
    let digits = |half: &[u8]| {
        half.iter().try_fold(0u64, |number, &byte| {
            Some(number << 4 | u64::from(char::from(byte).to_digit(16)?))
        })
    };
    let (high, low) = id.as_bytes().split_at(id.len().saturating_sub(16));
    if let (true, Some(high), Some(low)) = (high.len() <= 16, digits(high), digits(low)) {
        return u128::from(high) << 64 | u128::from(low);
    }
    id.bytes().fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul(1 << 88 | 0x13b)
    })
}

/// A span's id in the 64 bits that the formats give it.
pub(super) fn span_number(id: &str) -> u64 {
    let number = id_number(id);
    number as u64 ^ ((number >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A name with the query and the ids of its path taken out, so that `GET /users/17?full=1` and
/// `GET /users/23` are one operation.
pub(super) fn template(name: &str) -> Cow<'_, str> {
    let Some(slash) = name.find('/') else { return Cow::Borrowed(name) };
    let path = name[slash..].find('?').map_or(name, |query| &name[..slash + query]);
    if !path.split('/').any(is_id) {
        return Cow::Borrowed(path);
    }
    let parts: Vec<_> =
        path.split('/').map(|part| if is_id(part) { "{id}" } else { part }).collect();
    Cow::Owned(parts.join("/"))
}

fn is_id(part: &str) -> bool {
    let mut bytes = part.bytes();
    match part.len() {
        0 => false,
        1..12 => bytes.all(|byte| byte.is_ascii_digit()),
        _ => bytes.all(|byte| byte.is_ascii_hexdigit() || byte == b'-'),
    }
}

/// Whether a name is only an HTTP method, as instrumentation writes when it knows no route.
pub(super) fn is_bare_method(name: &str) -> bool {
    let method = name.strip_prefix("HTTP ").unwrap_or(name);
    matches!(method, "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS")
}

/// Whether an operation is a probe of the usual orchestrators and monitors.
pub(super) fn is_health_check(name: &str) -> bool {
    const PROBES: [&str; 13] = [
        "health",
        "healthz",
        "healthcheck",
        "health-check",
        "health_check",
        "live",
        "livez",
        "liveness",
        "ready",
        "readyz",
        "readiness",
        "ping",
        "metrics",
    ];
    let name = name.to_lowercase();
    let last = name.trim_end_matches('/').rsplit(['/', ' ', '.']).next().unwrap_or_default();
    PROBES.contains(&last) || name.contains("grpc.health.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_ids_ignore_case_and_leading_zeros() {
        assert_eq!(id_number("0EC2B4E0BCEA566D"), id_number("ec2b4e0bcea566d"));
        assert_eq!(id_number("10000000000000002"), (1 << 64) + 2);
        assert_ne!(span_number("span-1"), span_number("span-2"));
    }

    #[test]
    fn ids_and_queries_leave_a_path() {
        assert_eq!(template("GET /v1/users/17/cart?x=1"), "GET /v1/users/{id}/cart");
        assert_eq!(template("/o/123e4567-e89b-12d3-a456-426614174000"), "/o/{id}");
        assert_eq!(template("SELECT a WHERE b = ?"), "SELECT a WHERE b = ?");
    }

    #[test]
    fn a_health_check_is_told_from_business_about_health() {
        assert!(is_health_check("GET /actuator/health/"));
        assert!(is_health_check("grpc.health.v1.Health/Check"));
        assert!(!is_health_check("GET /health/records"));
        assert!(!is_health_check("POST /shipping"));
    }
}
