//! The production URLs as values, and the production HTTPS client against a loopback server under a test CA.

use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{RootCertStore, ServerConfig, pki_types::PrivatePkcs8KeyDer};
use tokio_rustls::TlsAcceptor;

use super::*;
use crate::{
    config::Endpoint,
    google::transport::{Dialer, Route, Transport, Urls, tls_builder},
};

const HOSTS: [&str; 3] = ["accounts.google.com", "gmail.googleapis.com", "www.googleapis.com"];

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority() -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A client that trusts only `trusted` and dials only our server, and the heads of the requests that arrive.
async fn serve(names: &[&str], signer: &Authority, trusted: &Authority) -> (Google, Arc<Mutex<Vec<String>>>) {
    let key = KeyPair::generate().unwrap();
    let params =
        CertificateParams::new(names.iter().map(|name| name.to_string()).collect::<Vec<_>>()).unwrap();
    let chain = vec![params.signed_by(&key, signer).unwrap().der().clone()];
    let server = ServerConfig::builder_with_provider(tls_builder().unwrap().crypto_provider().clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into());
    let acceptor = TlsAcceptor::from(Arc::new(server.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dialer = Dialer::Pinned(vec![listener.local_addr().unwrap()]);
    let heads = Arc::new(Mutex::new(Vec::new()));
    let log = heads.clone();
    tokio::spawn(async move {
        let body =
            json!({"id": "m1", "emailAddress": "paul@example.com", "historyId": "7", "startPageToken": "9"});
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(stream) = acceptor.accept(stream).await {
                let head = answer_by_hand(stream, &body.to_string(), 0).await;
                log.lock().unwrap().push(head);
            }
        }
    });

    let mut roots = RootCertStore::empty();
    roots.add(trusted.der().clone()).unwrap();
    let route =
        Route::tls(tls_builder().unwrap().with_root_certificates(roots).with_no_client_auth(), dialer);
    let transport = Transport::by(route, Urls::of(&Endpoint::Google), Duration::from_secs(30));
    (Google::over(transport, credentials()).await.unwrap(), heads)
}

#[test]
fn the_production_urls_are_googles() {
    let expected = Urls {
        gmail_root: "https://gmail.googleapis.com/".into(),
        drive_root: "https://www.googleapis.com/".into(),
        consent: "https://accounts.google.com/o/oauth2/v2/auth".into(),
        token: "https://oauth2.googleapis.com/token".into(),
        revoke: "https://oauth2.googleapis.com/revoke".into(),
    };
    assert_eq!(Urls::of(&Endpoint::Google), expected);
}

#[test]
fn a_loopback_endpoint_dials_loopback_even_if_its_url_was_never_checked() {
    for url in ["http://localhost:8080/", "http://example.com:8080/", "http://192.0.2.1:8080/"] {
        let Dialer::Pinned(addresses) = Dialer::loopback(&url.parse().unwrap()) else { panic!("{url}") };
        assert_eq!(addresses, [id("127.0.0.1:8080"), id("[::1]:8080")], "{url}");
    }
}

#[tokio::test]
async fn the_https_client_reaches_each_service_under_a_trusted_authority() {
    let authority = authority();
    let (google, heads) = serve(&HOSTS, &authority, &authority).await;
    assert_eq!(google.profile().await.unwrap().address, "paul@example.com");
    assert_eq!(google.send(b"To: charlie@example.net\r\n\r\n").await.unwrap().id, id("m1"));
    assert_eq!(google.start_changes(None).await.unwrap(), id("9"));

    let target = |head: &String| {
        let host = head.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        format!("{host}{}", head.split([' ', '?']).nth(1).unwrap())
    };
    let expected = [
        "accounts.google.com/o/oauth2/token",
        "gmail.googleapis.com/gmail/v1/users/me/profile",
        "gmail.googleapis.com/upload/gmail/v1/users/me/messages/send",
        "www.googleapis.com/drive/v3/changes/startPageToken",
    ];
    assert_eq!(heads.lock().unwrap().iter().map(target).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn an_unknown_authority_or_another_name_is_told_nothing() {
    let (trusted, unknown) = (authority(), authority());
    for (names, signer) in [(&HOSTS[..], &unknown), (&["example.com"], &trusted)] {
        let (google, heads) = serve(names, signer, &trusted).await;
        assert_eq!(google.send(b"mail").await, Err(SendError::NotSent(Error::Unavailable(Cause::Untrusted))));
        assert!(heads.lock().unwrap().is_empty());
    }
}
