//! Connections: how many, how slow, and how they end when the server is told to stop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::{Request, header};
use axum::response::Response;
use futures_util::StreamExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use lineage_ledger::error::{Result, internal};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio_io_timeout::TimeoutStream;

use super::Limits;

/// Requests that work on the store at once. Each holds a thread and a database connection.
const WORKERS: usize = 16;
/// For a request's line and headers.
const MAX_HEAD: usize = 32 << 10;
/// How long a stop waits for the requests under way.
const GRACE: Duration = Duration::from_secs(20);

/// Serves until SIGTERM or Ctrl-C. `ready` runs once both are caught.
pub fn listen(
    listener: std::net::TcpListener,
    router: axum::Router,
    limits: Limits,
    ready: impl FnOnce() -> Result<()>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(WORKERS).build()?;
    // `router` outlives the runtime, since a database connection cannot be closed from async code.
    let served = runtime.block_on(async {
        let (listener, signal) = (TcpListener::from_std(listener)?, stop_signal()?);
        let (open, (stop, stopping)) = (GracefulShutdown::new(), watch::channel(()));
        ready()?;
        tokio::select! {
            failed = accept(listener, &router, limits, &open, stopping) => failed?,
            () = signal => tracing::info!(connections = open.count(), "stopping"),
        }
        drop(stop);
        if tokio::time::timeout(GRACE, open.shutdown()).await.is_err() {
            tracing::warn!("some requests did not finish in time");
        }
        Ok(())
    });
    runtime.shutdown_timeout(Duration::from_secs(5));
    served
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut term, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = term.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// At the limit, new connections wait in the system's queue.
async fn accept(
    mut listener: TcpListener,
    router: &axum::Router,
    limits: Limits,
    open: &GracefulShutdown,
    stopping: watch::Receiver<()>,
) -> Result<()> {
    let places = Arc::new(Semaphore::new(limits.connections.get() as usize));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.patience).max_buf_size(MAX_HEAD);
    loop {
        let place = places.clone().acquire_owned().await.map_err(internal)?;
        let (stream, peer): (_, SocketAddr) = axum::serve::Listener::accept(&mut listener).await;
        drop(stream.set_nodelay(true));
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(limits.patience));
        let (routes, stopping) = (TowerToHyperService::new(router.clone()), stopping.clone());
        let service = service_fn(move |mut request: Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            let (reply, stopping) = (routes.call(request), stopping.clone());
            async move { reply.await.map(|response| until_stopped(response, stopping)) }
        });
        let connection = open.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}

/// An event stream never ends by itself. Its reader reconnects, to this server or another.
fn until_stopped(response: Response, mut stopping: watch::Receiver<()>) -> Response {
    if !response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
    {
        return response;
    }
    response.map(|body| Body::from_stream(body.into_data_stream().take_until(async move { stopping.changed().await })))
}
