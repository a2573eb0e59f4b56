//! A relay in front of wiremock that breaks the connection when an answer is marked for it.

use std::{io, net::SocketAddr};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::oneshot,
};
use wiremock::ResponseTemplate;

#[derive(Clone, Copy)]
pub enum Damage {
    Drop,
    Cut,
}

impl Damage {
    pub fn mark(self, answer: ResponseTemplate) -> ResponseTemplate {
        answer.insert_header(self.header(), "1")
    }

    fn header(self) -> &'static str {
        match self {
            Self::Drop => "x-relay-drop",
            Self::Cut => "x-relay-cut",
        }
    }
}

/// Relays on a thread of its own until it is dropped.
pub struct Relay {
    _stop: oneshot::Sender<()>,
}

impl Relay {
    pub fn start(listener: std::net::TcpListener, server: SocketAddr) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
                tokio::select! {
                    result = accept(listener, server) => result,
                    _ = stopped => Ok(()),
                }
            })
        })?;
        Ok(Self { _stop: stop })
    }
}

async fn accept(listener: std::net::TcpListener, server: SocketAddr) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    loop {
        tokio::spawn(relay(listener.accept().await?.0, server));
    }
}

async fn relay(mut client: TcpStream, server: SocketAddr) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let answers = async {
        let mut buffer = vec![0; 16 * 1024];
        loop {
            let length = from_server.read(&mut buffer).await?;
            let chunk = &buffer[..length];
            let kept = surviving_bytes(chunk);
            to_client.write_all(&chunk[..kept.unwrap_or(length)]).await?;
            if kept.is_some() || length == 0 {
                return Ok(());
            }
        }
    };
    tokio::select! {
        result = answers => result,
        result = tokio::io::copy(&mut from_client, &mut to_server) => result.map(drop),
    }
}

/// How much of `chunk` gets through, if it opens a marked answer. A head always comes in one piece.
fn surviving_bytes(chunk: &[u8]) -> Option<usize> {
    if !chunk.starts_with(b"HTTP/1.1 ") {
        return None;
    }
    let body = chunk.windows(4).position(|window| window == b"\r\n\r\n")? + 4;
    let head = String::from_utf8_lossy(&chunk[..body]);
    if head.contains(Damage::Drop.header()) {
        return Some(0);
    }
    head.contains(Damage::Cut.header()).then(|| body.midpoint(chunk.len()))
}
