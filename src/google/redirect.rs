//! The loopback port that the browser comes back to after a sign-in.

use std::{io, net::Ipv4Addr, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use url::form_urlencoded;

/// Cookies are shared by all ports of a host, so a browser's request can be long.
const LONGEST_REQUEST: u64 = 256 << 10;
const LONGEST_VISIT: Duration = Duration::from_secs(60);

pub struct Redirect {
    listener: TcpListener,
    port: u16,
}

#[derive(PartialEq)]
pub enum ConsentResult {
    Code(String),
    Error(String),
}

impl Redirect {
    pub async fn listen() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// The first request that carries `state`. Others, such as one for an icon, are turned away.
    pub async fn wait(&self, state: &str) -> io::Result<ConsentResult> {
        // Browsers open spare connections and leave them idle, so no visit may hold up the next.
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((stream, _)) => {
                        visits.spawn(tokio::time::timeout(LONGEST_VISIT, serve(stream, state.to_owned())));
                    }
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(error) => return Err(error),
                },
                Some(visit) = visits.join_next() => {
                    if let Ok(Ok(Some(outcome))) = visit {
                        return Ok(outcome);
                    }
                }
            }
        }
    }
}

async fn serve(mut stream: TcpStream, state: String) -> Option<ConsentResult> {
    let mut request = BufReader::new((&mut stream).take(LONGEST_REQUEST)).split(b'\n');
    let first_line = request.next_segment().await.ok()??;
    // Closing with headers unread would reset the connection before the browser shows the page.
    while request.next_segment().await.ok()?.is_some_and(|line| !line.trim_ascii().is_empty()) {}

    let outcome = outcome(&String::from_utf8_lossy(&first_line), &state);
    let (status, page) = match outcome {
        Some(_) => ("200 OK", "charlie-harness has your answer. Close this tab and return to the terminal."),
        None => ("400 Bad Request", "This is not the sign-in that charlie-harness is waiting for."),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n{page}",
        page.len()
    );
    // The answer counts even if the tab was closed before it could be told.
    let _ = stream.write_all(response.as_bytes()).await;
    outcome
}

fn outcome(request_line: &str, state: &str) -> Option<ConsentResult> {
    let (_, query) = request_line.strip_prefix("GET ")?.split(' ').next()?.split_once('?')?;
    let value = |name: &str| {
        form_urlencoded::parse(query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    };
    value("state").filter(|given| given == state)?;
    value("error").map(ConsentResult::Error).or_else(|| value("code").map(ConsentResult::Code))
}
