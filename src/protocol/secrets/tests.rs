//! Tables of secrets and of ordinary text. A `|` splits each secret, so that no scanner finds one here.

use super::*;

#[track_caller]
fn assert_all(expected: Option<Secret>, table: &str) {
    let random = "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh4Jk0LmNbVcXz7Q";
    let rows = table.lines().map(str::trim).filter(|row| !row.is_empty());
    let texts = rows.map(|row| row.replace('|', "").replace("{random}", random).replace("\\n", "\n"));
    let wrong: Vec<_> =
        texts.map(|text| (find(&text), text)).filter(|(found, _)| *found != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?}:\n{wrong:#?}");
}

#[test]
fn private_keys() {
    assert_all(
        Some(Secret::PrivateKey),
        r"-----BEGIN PRIV|ATE KEY-----\nMIIE
        key follows -----BEGIN RSA PRIV|ATE KEY----- MIIE
        -----BEGIN OPENSSH PRIV|ATE KEY-----
        -----BEGIN PGP PRIV|ATE KEY BLOCK-----
        ---- BEGIN SSH2 ENCRYPTED PRIV|ATE KEY ----
        PuTTY-User-|Key-File-3: ssh-ed25519
        AGE-SECRET-|KEY-1{random}",
    );
}

#[test]
fn tokens() {
    assert_all(
        Some(Secret::Token),
        r#"use gh|p_{random} to push
        github|_pat_11{random}
        gl|pat-{random}
        pa|tAb3dEf6hIj9kLm.0123456789abcdef0123456789abcdef0123456789abcdef
        pa|t-na1-7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
        xo|xb-1234567890-1234567890-{random}
        AK|IAIOSFODNN7EXAMPLE
        AI|zaSy{random}
        ya|29.a0{random}
        1/|/0g{random}
        GOC|SPX-{random}
        s|k-{random}
        s|k-proj-ab_{random}
        s|k-ant-api03-{random}
        (s|k_live_{random})
        STRIPE_r|k_test_{random}
        np|m_{random}
        h|f_{random}
        S|G.{random}.{random}
        123456789:A|A{random}
        ey|JhbGciOiJIUzI1NiJ9.ey|JzdWIiOiIxIn0.{random}
        https://hooks.sl|ack.com/services/T000/B000/{random}
        Authorization: Bea|rer {random}
        Authorization: Ba|sic dXNlcjpo|dW50ZXIy
        api_key=|9f86d081884c7d659a2feaa0c55ad015
        The API key is |{random}.
        API key for the staging server: |{random}
        X-Api-Key: |7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
        {"client_secret": "|{random}"}
        aws_secret_access_key = |wJalrXUtnFEMI/K7MDENG/|bPxRfiCYEXAMPLEKEY
        secret: |s3cr3t-v4lue-99
        my token is |a1b2c3d4e5f6
        the key is |{random}
        licence key: |A1B2C-D3E4F-G5H6J-K7L8M
        https://example.com/export?access_token=|{random}
        https://example.com/?utm_source=mail&t=acme_|{random}
        https://example.com/?utm_source=mail&token=|{random}
        https://example.com/?utm_campaign=gh|p_{random}
        https://example.com/file?sv=2024&sig=|{random}
        https://example.com/go?next=%2Fa%3Ftoken%3D|{random}"#,
    );
    assert_eq!(find(&format!("gh\u{200b}p_{}", "a1".repeat(18))), Some(Secret::Token));
}

#[test]
fn passwords() {
    assert_all(
        Some(Secret::Password),
        r#"password: |hunter2
        Password:\n|hunter2
        **Password:** |hunter2
        The password is |hunter2.
        the password is |swordfish
        Use |Harbor2026! as the password
        Username: ada\nPassword: |hunter2
        user: ada password: |hunter2
        user ada, password |Gr33nTea!
        user admin / pass |Gr33nTea!
        mysql -u root -p|S3cr3tPw9 prod
        The password is |swordfish, and it expires on Friday
        my password is |Tr0ub4dor&3 if you need it
        The wifi password is "|blue moon"
        the password is |correct horse battery staple
        passphrase: |correct-horse-battery-staple
        The password for the staging server is |swordfish
        Password for admin@example.com: |S3cure!pass
        Password (temporary): |Winter2026
        The new password is now |Summer2026!
        The password is: |opensesame
        The password has been reset to |Summer2026!
        The password was changed to |Summer2026!
        Change the password to |Summer2026!
        log in with password |hunter22
        password = |p@ssword
        password: |123456
        password: |secret
        DB_PASSWORD=|postgres
        SMTP_PASS=|letmein
        pwd=|abc123
        pw: |hunter2
        the PDF password: |butterfly
        Her password's "|letmein"
        Here is the password, as promised: |Xk29!fj3
        Temp password → |Abc12345
        wifi pass: |sunshine99
        hunter22| is the password
        user: bob pass: |hunter2
        {"dbPassword":"|letmein","port":5432}
        mysql --password |s3cr3tpw
        credentials: admin / |hunter22
        curl -u admin:|hunter22 https://example.com
        postgres://app:|letmein@db.example.com/app
        https://example.com/login?user=a&password=|letmein
        Das Passwort ist |Sommer2026
        contraseña: |mañana123
        Ｐａｓｓｗｏｒｄ： |hunter2"#,
    );
}

#[test]
fn secrets_are_known_by_their_shape_whatever_their_characters() {
    let shapes = [
        (Secret::Token, "deploy with sntrys_{b64}_{b43}"),
        (Secret::Token, "sntryu_{h64}"),
        (Secret::Token, "SETTING=acme_live_{b32}"),
        (Secret::Token, "(zq-{u64})"),
        (Secret::Token, "ABCD-{h24}-{h34}"),
        (Secret::Token, "dp.pt.{b43}."),
        (Secret::Token, "https://a.webhook.example.com/webhookb2/{h8}-{h4}@{h8}/IncomingWebhook/{h32}/{h8}"),
        (Secret::Token, "https://chat.example.com/hooks/{b26}"),
        (Secret::Token, "https://hook.eu1.example.com/{h32}"),
        (Secret::Token, "https://hooks.example.com/hooks/catch/1234567/{b7}/"),
        (Secret::Token, "https://example.com/api/webhooks/123456789/{u64}"),
        (Secret::Password, "curl -u 'ada:{b10}' https://example.com"),
        (Secret::Password, "curl -s https://example.com \\\n  --user=\"ada@example.com:{b10}\""),
        (Secret::Password, "curl -su :{b20} https://example.com"),
        (Secret::Password, "curl -u {b24}: https://example.com"),
        (Secret::Password, "curl -X POST -u \"{h32}:\" https://example.com"),
        (Secret::Password, "sshpass -p {b10} ssh ada@example.com"),
        (Secret::Password, "sshpass -p'{b10}' scp a b"),
        (Secret::Password, "docker login -u ada -p {b12}"),
        (Secret::Password, "wget --password {b10} https://example.com"),
        (Secret::Password, "echo '{b10}' | sudo -S ls"),
        (Secret::Password, "7z a -p{b10} a.7z b"),
        (Secret::Token, "https://{h32}@o1.ingest.example.com/456"),
        (Secret::Password, "redis-cli -h db -a {b12}"),
    ];
    let field = regex::Regex::new(r"\{([bhu])(\d+)\}").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for (secret, shape) in shapes.iter().cycle().take(shapes.len() * 50) {
        let text = field.replace_all(shape, |found: &regex::Captures| {
            let mut draw = || match &found[1] {
                "h" => random.digit(16),
                "u" if random.u8(..32) == 0 => '-',
                _ => random.alphanumeric(),
            };
            (0..found[2].parse().unwrap()).map(|_: usize| draw()).collect::<String>()
        });
        assert_eq!(find(&text), Some(*secret), "{text}");
    }
}

#[test]
fn commands_links_and_ids_that_grant_nothing_are_no_secret() {
    assert_all(
        None,
        r#"curl -u "$USER:$TOKEN" https://example.com
        curl -u user:password https://example.com
        curl -u ada: https://example.com
        curl -u <key>: https://example.com
        curl -u ada https://example.com:8443/a
        sshpass -p "$SSH_PASS" ssh host
        sshpass -p is not allowed here
        docker run -u 1000:1000 -p 8080:80 app
        mysql -u root -p prod
        echo "$TOKEN" | docker login --password-stdin
        the --password option is gone
        date -u +%H:%M; mkdir -p reports2026
        https://example.com/?utm_medium=powered%20by&utm_campaign=flow-nodes-base.gmail_{random}
        https://example.com/docs/webhooks/getting-started
        https://example.com/blog/hooks/2026-09-29-release
        payment pi_3MtwBwLkdIwHu7ix28a3tqPa for user_01HQ3K5V8ZJ9X2M4N6P7R8S9T0
        customer-7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
        commit-9fceb02d0ae598e95dc970b74767f19372d61af8 and sha256-{random}
        scan_9fceb02d0ae598e95dc970b74767f193.pdf
        IMG_20260929_154005123_HDR_PORTRAIT_2.jpg
        feature-AddQuarterlyRevenueReportForAcmeHoldings2026
        Message-ID: <mail.{random}@example.com>
        docs.google.com/document/d/1{random}/edit
        the file with id 1ab_{random}"#,
    );
}

#[test]
fn cards() {
    assert_all(
        Some(Secret::Card),
        r"4111|111111111111
        pay with 4111 |1111 1111 1111.
        4242-|4242-4242-4242
        4242.|4242.4242.4242
        4242–|4242–4242–4242
        5555 |5555 5555 4444 12 29 123
        exp 2029 5105 |1051 0510 5100
        3782 |822463 10005
        3714|49635398431
        6011|111111111117
        3530|111333300000
        3056 |930902 5904
        2223|003122003222
        6200|000000000005
        4222|222222222
        Card on file for invoice 5555|555555554444
        card number: 1354|10014004955
        for the order 4111 |1111 1111 1111
        visa_4111|111111111111.txt
        Ada,4012|888888881881,12/29
        ４１１１|１１１１１１１１１１１１
        https://example.com/pay?n=4111%20|1111%201111%201111",
    );
}

#[test]
fn ibans() {
    assert_all(
        Some(Secret::Iban),
        r"DE89|370400440532013000
        pay to DE89 |3704 0044 0532 0130 00 by Friday
        IBAN: GB82 |WEST 1234 5698 7654 32.
        gb29|nwbk60161331926819
        FR14 |2004 1010 0505 0001 3M02 606
        NL91-|ABNA-0417-1643-00
        NO93 |8601 1117 947
        CH93 |0076 2011 6238 5295 7
        IBANES91|21000418450200051332",
    );
}

#[test]
fn codes() {
    assert_all(
        Some(Secret::Code),
        r#"Your verification code is 482913
        verification code: 482 913
        The one-time code is 4829.
        one-off code 482913
        one time password: 48291377
        OTP 482913
        code: 482913 (expires in 10 minutes)
        the authenticator shows 482913
        verification code is 48 29 13
        otp=482913
        {"otp_code": "482913"}
        2FA code: 482-913
        2FA: 482913
        The login code for the bank is 482913
        The security code they sent me was 482913
        the code from the text message is 482913
        Your code is 482913
        Your confirmation code is 482913
        G-482913 is your Google verification code.
        482913 is your Example code
        Use code 482913 to sign in
        Enter 482913 to verify your account
        backup code: a1b2-c3d4
        Your sign-in code is K7Q2XM
        The PIN is 4829
        PIN 4829
        CVV: 123
        Votre code de vérification est 482913"#,
    );
}

#[test]
fn talk_of_secrets_is_no_secret() {
    assert_all(
        None,
        r#"password
        Please reset your password.
        Review the password policy before 2026-10-01
        the password is expired
        The password is too short, and the password is not set
        The password is incorrect.
        Her password was changed yesterday
        The password is stored in 1Password
        The password is in the vault
        The password is case-sensitive.
        The password is out-of-date
        The password is 12 characters long
        The password is Eleanor's responsibility
        The password is company property
        The password is secret.
        The password is required; the password is optional for guests
        The password for the portal is unknown
        What the password is does not matter
        Ask what the password is.
        Forgot password: click the link in the mail
        Password: see the vault
        Password: required
        Password: ********
        password: <your password>
        password: [redacted]
        password=${DB_PASSWORD}
        password: 16+ characters
        Password reset: ticket INC-48291
        Reset the password for user: jsmith
        Reset password INC-48291
        Send the password to eleanor@example.com
        Change the password to something stronger
        1Password: Engineering
        Passwords: rotate them every 90 days
        passwordless login is live
        PWD=/home/paul
        https://example.com/password/reset?lang=en
        postgres://user:password@localhost/app
        https://example.com:8443/a@b
        Login: https://example.com/app2026
        Reset password on host: web01a
        Keep it secret: announcement2026.pdf
        Boarding pass: AB1234
        Rotate the API key before Friday
        The API key is missing
        The token is expired; token usage was 1250000
        API key: YOUR_API_KEY
        api_key=process.env.EXAMPLE_API_KEY
        secret: rotation-2026-q3
        Secret Santa 2026
        The token authentication middleware
        token refreshAccessToken
        next page token: {random}
        idempotency token 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
        The key is communication
        Use 1Password as the password manager
        Use Keeper2026 as your password manager
        Each user should pass ISO27001 training
        the bearer of bad news
        Keep the private key offline
        -----BEGIN PUBLIC KEY-----
        task-0123456789abcdefghijklmn and sk-learn-pipeline-for-customer-churn
        The verification code never arrived
        The verification code is expired
        Turn on 2FA by 2026-10-01
        OTP 2026-10-01 rollout
        MFA 2026 rollout for 1200 users
        Pin 2026 goals to the board
        Send me your IBAN and card number by post
        the card ending 4242"#,
    );
}

#[test]
fn business_numbers_are_no_secret() {
    assert_all(
        None,
        r"Invoice INV-2026-004821 for $12,450.00, or €1.234.567,89
        invoice 4111111111111112
        Invoice number 4929000000006
        Order #4000056655665556 and order 112-4829130-4829131
        Tracking number 9400111899223197428490, 1Z999AA10123456784
        IMEI 490154203237518
        ISBN 978-0-306-40615-7
        Call +1 (415) 555-0132, +44 20 7946 0958, +49 151 2345 67890 or 415-555-0132
        +4222222222222
        2026-09-29T22:40:00Z, 20260929224000, 1790721600000, 09/29/2026
        2023 2024 2025 2026
        commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and de89370
        a4111111111111111b0ae598e95dc970b74767f1
        e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
        41111111-1111-1111-1111-111111111111
        42424242-4242-4242-4242-424242424242
        00000000-0000-0000-0000-000000000000
        be685390-0754-7034-8c5f-2d1a0b3c4d5e
        ratio 0.4111111111111111
        https://drive.google.com/file/d/1{random}/view?usp=sharing&resourcekey=0-{random}
        https://docs.google.com/spreadsheets/d/1{random}/edit#gid=482913
        https://docs.google.com/spreadsheet/ccc?key=0Ak{random}
        https://example.com/posts/4111111111111111
        https://example.com/Q3%20report%202026.pdf
        zip code 94107, ZIP code: 94107-1234, postal code is 560001, PIN code 560001
        error code 500123; the error code is 500123; status code: 404; exit code 137
        Use code SAVE20 at checkout; promo code 482913; product code 48291377
        500123 is the error code
        Booking confirmation code 482913
        DE89 3704 0044 0532 0130 01
        VAT DE123456789, flight BA2490, FY26 Q3
        Café à Zürich, 決定 — ✓",
    );
}

#[test]
fn a_file_is_checked_by_name_and_as_text() {
    let stated = ["password: ", "hunter2"].concat();
    let wide: Vec<u8> = stated.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let damaged = ["é ".as_bytes(), b"\xff ", stated.as_bytes()].concat();
    for bytes in [wide, damaged, [b"start\0 ", stated.as_bytes()].concat()] {
        let message = check_file("attachment 1", "a.txt", &bytes).unwrap_err().to_string();
        assert!(
            message.starts_with("line 1 of attachment 1 holds") && !message.contains("hunter2"),
            "{message}"
        );
    }
    assert!(
        check_file("the file", &stated, b"").unwrap_err().to_string().starts_with("the name of the file")
    );
    let login = br#"{"client_id": "a", "client_secret": "b", "refresh_token": "c"}"#;
    assert!(check_file("the file", "account.json", login).unwrap_err().to_string().contains("OAuth login"));
    assert_eq!(check_file("the file", "a.png", b"\x89PNG\0\0\x01"), Ok(()));
}

#[test]
fn a_tables_headings_label_its_cells() {
    let check = |text: &str| check_file("it", "A.CSV", text.as_bytes()).map_err(|error| error.to_string());
    assert_eq!(check("name,invoice_number\n\"Bolt, Inc\",4929000000006\n"), Ok(()));
    assert_eq!(check("user;password;note\nada;;Moved2026\n"), Ok(()));
    for (table, start) in [
        ("name,number\nAda,7\nBolt,4929000000006", "line 3 of it holds what looks like a card"),
        ("invoice,total\n1,2,4929000000006", "line 2 of it holds what looks like a card"),
        ("user\tpassword\nada\tGr33nTea", "line 2 of it holds what looks like a password"),
        ("id,note\n1,\"Password:\nGr33nTea\"", "it holds what looks like a password"),
    ] {
        assert!(check(table).unwrap_err().starts_with(start), "{table}");
    }
}
