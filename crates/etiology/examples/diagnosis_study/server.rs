//! An HTTP server with ageing faults, which lives on loopback for one workload.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tracing::field::Empty;
use tracing::{Dispatch, Instrument, Span, error, info_span};

/// Each activation of `component` adds 0.5 to 1.5 to a counter, and fails once that reaches `total`.
#[derive(Clone, Copy)]
pub(crate) struct Fault {
    pub(crate) component: &'static str,
    pub(crate) counter: usize,
    pub(crate) total: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub(crate) faults: Vec<Fault>,
    /// Whether a fault reports itself, as in a test that targets it. Otherwise only the status shows it.
    pub(crate) is_targeted: bool,
    /// Whether spans record their counter, as the field `wear`.
    pub(crate) shows_wear: bool,
    pub(crate) seed: u64,
}

struct Server {
    setup: Setup,
    wear: Mutex<([f64; 2], Xoshiro256PlusPlus)>,
}

impl Server {
    /// Does one component's work, and says whether it went right.
    async fn work(&self, component: &str) -> bool {
        tokio::task::yield_now().await;
        let Some(fault) = self.setup.faults.iter().find(|fault| fault.component == component)
        else {
            return true;
        };
        let (counters, random) = &mut *self.wear.lock().expect("no handler panics");
        if self.setup.shows_wear {
            Span::current().record("wear", counters[fault.counter]);
        }
        counters[fault.counter] += random.random_range(0.5..1.5);
        let is_worn_out = counters[fault.counter] >= fault.total;
        if is_worn_out && self.setup.is_targeted {
            error!("worn out");
        }
        !is_worn_out
    }
}

/// `/upload` goes through the spool. All else goes through the parser, the cache and the disk, and
/// `/packed` through the compressor too.
async fn handle(State(server): State<Arc<Server>>, uri: Uri) -> StatusCode {
    macro_rules! run {
        ($component:literal) => {
            server.work($component).instrument(info_span!($component, wear = Empty)).await
        };
    }
    let request = async {
        let is_right = match uri.path() {
            "/upload" => run!("spool"),
            path => {
                run!("parser")
                    & run!("cache")
                    & run!("disk")
                    & (path != "/packed" || run!("compressor"))
            }
        };
        let status = if is_right { StatusCode::OK } else { StatusCode::INTERNAL_SERVER_ERROR };
        Span::current().record("status", status.as_u16());
        status
    };
    request.instrument(info_span!("request", status = Empty)).await
}

/// Starts a server that traces to `dispatch`, and requests the paths. Returns how long they took.
pub(crate) fn serve(
    setup: Setup,
    dispatch: &Dispatch,
    paths: Vec<&'static str>,
) -> io::Result<Duration> {
    let wear = Mutex::new(([0.0; 2], Xoshiro256PlusPlus::seed_from_u64(setup.seed)));
    let routes = Router::new().fallback(handle).with_state(Arc::new(Server { setup, wear }));
    let _default = tracing::dispatcher::set_default(dispatch);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        tokio::spawn(axum::serve(listener, routes).into_future());
        tokio::task::spawn_blocking(move || request_each(address, &paths)).await?
    })
}

fn request_each(address: SocketAddr, paths: &[&str]) -> io::Result<Duration> {
    let stream = TcpStream::connect(address)?;
    let (mut replies, start) = (BufReader::new(&stream).lines(), Instant::now());
    for path in paths {
        (&stream)
            .write_all(format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())?;
        // A reply has no body, so an empty line ends it.
        while !replies.next().ok_or(io::ErrorKind::UnexpectedEof)??.is_empty() {}
    }
    Ok(start.elapsed())
}
