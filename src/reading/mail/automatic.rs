//! Recognises the mail that mail systems write: bounces, delay notices, read receipts, out-of-office.

use super::{
    Automatic,
    header::addresses,
    mime::{Part, decoded_words},
};
use crate::reading::meaning::{receipt, wording};

/// Notices say what they are at the top.
const OPENING_BYTES: usize = 3_000;

// Each list holds fragments of lower-case text, separated by `|`.
const DAEMON: &str = "mailer-daemon|mailer_daemon|mailerdaemon|mailer daemon|mail-daemon|mail.daemon|mdaemon|\
    mail delivery|delivery subsystem|delivery system|delivery service|mail-delivery|mail system|mailer@";
const ADMINISTRATOR: &str = "postmaster|post_master|post-master|postoffice|post office|administrator|daemon|\
    bounce|noreply|no-reply|no_reply|microsoftexchange|admin@|root@";
const BOUNCE_SUBJECT: &str = "undeliver|un-deliver|nondeliver|non-deliver|non deliver|not deliver|\
    not be deliver|n't be deliver|delivery fail|delivery has fail|failed deliver|failure deliver|\
    delivery status|delivery notification|delivery report|delivery error|delivery problem|\
    unable to deliver|failure notice|mail failure|mail failed|failed mail|message failure|returned mail|\
    returned email|mail returned|returned to sender|mail system error|postmaster notify|error sending|\
    message rejected|mail rejected|message blocked|address not found|user unknown|unknown user|\
    mailbox full|mailbox is full|message bounced|bounced message|unzustellbar|nicht zugestellt|non remis|\
    non distribu|échec de la remise|no se puede entregar|no entregado|non recapitabile|mancato recapito|\
    onbestelbaar|não entregue|não é possível entregar|kan ikke leveres|olevererbart|niedostarcz|nedoručit|\
    не доставлено|недоставлен|не удается доставить|配信不能|配信できません|送信できません|メールエラー|エラー通知|退信|无法送达|無法傳遞|배달되지";
const BOUNCE_TEXT: &str = "could not be delivered|couldn't be delivered|cannot be delivered|\
    can not be delivered|was not delivered|wasn't delivered|not been delivered|unable to deliver|\
    able to deliver your|undeliverable|could not deliver|delivery has failed|delivery failed|\
    failed to deliver|delivery failure|failed permanently|permanent error|permanent fail|permanent fatal|\
    did not reach the following|user unknown|unknown user|no such user|no such recipient|\
    recipient address rejected|mailbox unavailable|mailbox is full|mailbox full|over quota|quota exceeded|\
    address not found|invalid recipient|following address|transcript of session|final-recipient:|\
    diagnostic-code:|550 5.|550-5.|552 5.|554 5.|553 5.|\"notificationtype\"|nicht zugestellt|pas pu être|\
    no se pudo entregar|送信できません|配信できません";
const DELAY: &str = "(delay)|delayed|delay notif|delivery incomplete|will retry|will be retried|\
    will keep trying|will continue to try|will continue trying|still trying|still queued|still undelivered|\
    still in the queue|warning only|only a warning|warning message only|not yet been delivered|\
    not been delivered yet|not need to resend|will be tried again|warning: could not send|verzögert|retardé";
const GAVE_UP: &str = "given up|giving up|gave up|permanent error|permanent fail|failed permanently|\
    permanent fatal|no further attempt|will not be retried|(failure)";
/// Labels that stand before the first colon of a subject, matched whole.
const READ_LABEL: &str = "read|not read|read receipt|delivered|relayed|delivery receipt|return receipt|\
    return receipt (displayed)|gelesen|nicht gelesen|zugestellt|lu|non lu|leído|letto|gelezen|lida|lido|läst|\
    læst|lest|przeczytano|прочитано|прочтено|開封済み|已读";
const READ_TEXT: &str = "was read on|was displayed on|has been displayed|this is a return receipt|\
    this is a read receipt|was deleted without being read";
const AWAY_SUBJECT: &str = "out of office|out of the office|out-of-office|automatic reply|auto-reply|autoreply|\
    auto reply|auto-response|autoresponse|auto response|automatic response|vacation|away from|on leave|\
    automatische antwort|abwesen|réponse automatique|absence|respuesta automática|fuera de la oficina|\
    risposta automatica|fuori sede|automatisch antwoord|afwezig|resposta automática|autosvar|automatiskt svar|\
    automatisk svar|automaattinen vastaus|odpowiedź automatyczna|автоответ|автоматический ответ|自動応答|\
    自動返信|自动回复|自動回覆|자동 회신";
const AWAY_TEXT: &str = "i am out of|i will be out of|i am away|i will be away|i am on vacation|\
    i am on holiday|i am on leave|i am on annual|i am on parental|i am on maternity|i am not in the office|\
    i am travel|i am unavailable until|we are out of the office|office is closed|this is an out of office|\
    this is an out-of-office|limited access to email|limited access to e-mail|when i return|upon my return|\
    on my return|nicht im büro|ich bin abwesend|bin im urlaub|je suis absent|actuellement absent|\
    fuera de la oficina|fuori ufficio|fuori sede|ben afwezig|fora do escritório|不在にして";

fn has(text: &str, fragments: &str) -> bool {
    fragments.split('|').any(|fragment| text.contains(fragment))
}

/// A generous guess, from headers alone, at whether a mail is a bounce or a delay notice.
pub fn looks_like_bounce(headers: &[(String, String)]) -> bool {
    headers.iter().any(|(name, value)| {
        let value = decoded_words(value).to_lowercase();
        match name.to_ascii_lowercase().as_str() {
            // Newsletters come from no-reply addresses too, and are none of our business.
            "from" => {
                has(&value, DAEMON)
                    || has(&value, "postmaster|post_master|daemon")
                    || addresses(&value).is_empty()
            }
            "subject" => has(&value, BOUNCE_SUBJECT) || has(&value, DELAY),
            "content-type" => has(&value, "multipart/report|delivery-status"),
            "return-path" => !value.contains('@') || has(&value, DAEMON),
            "auto-submitted" => has(&value, "auto-replied|failure"),
            name => name == "x-failed-recipients",
        }
    })
}

/// What kind of automatic mail this is, if any. `sent` holds our own subjects, which tell nothing.
pub fn classify(mail: &Part, own_text: &str, from_charlie: bool, sent: &[&str]) -> Option<Automatic> {
    let subject =
        sent.iter().filter(|sent| !sent.is_empty()).fold(mail.subject(), |rest, ours| rest.replace(ours, ""));
    let subject = wording::plain(&subject).to_lowercase();
    let signs = Signs {
        mail,
        label: subject.split_once(':').map_or("", |(label, _)| label.trim()),
        subject: &subject,
        opening: &opening(own_text),
        from_charlie,
        has_receipt: !receipt::receipt_ids(own_text).is_empty(),
    };
    signs.report().or_else(|| signs.delivery()).or_else(|| signs.read_receipt()).or_else(|| signs.away())
}

fn opening(text: &str) -> String {
    let opening = wording::plain(text.get(..text.floor_char_boundary(OPENING_BYTES)).unwrap_or_default());
    let opening = opening.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    opening.replace("i'm ", "i am ").replace("i'll ", "i will ").replace(" am currently ", " am ")
}

struct Signs<'a> {
    mail: &'a Part<'a>,
    subject: &'a str,
    /// The subject up to its first colon.
    label: &'a str,
    opening: &'a str,
    from_charlie: bool,
    has_receipt: bool,
}

impl Signs<'_> {
    fn header(&self, name: &str) -> String {
        decoded_words(self.mail.header(name).unwrap_or_default()).to_lowercase()
    }

    fn has_null_sender(&self) -> bool {
        self.mail.header("return-path").is_some_and(|path| !path.contains('@'))
    }

    fn is_machine_made(&self) -> bool {
        self.has_null_sender() || self.header("auto-submitted").starts_with("auto") || self.is_responder()
    }

    fn is_responder(&self) -> bool {
        ["x-autoreply", "x-autorespond", "x-vacation"].iter().any(|name| self.mail.header(name).is_some())
            || self.header("precedence") == "auto_reply"
    }

    fn is_reply_or_forward(&self) -> bool {
        matches!(self.label, "re" | "aw" | "sv" | "fw" | "fwd" | "wg" | "tr")
    }

    /// The standard reports of RFC 3464 and RFC 8098.
    fn report(&self) -> Option<Automatic> {
        let parts = self.mail.walk();
        let part = |ending: &str| parts.iter().find(|part| part.media_type.ends_with(ending));
        let report_type =
            self.mail.parameter("content-type", "report-type").unwrap_or_default().to_lowercase();
        if part("disposition-notification").is_some() || has(&report_type, "disposition|feedback") {
            // Sieve filters reject mail with this kind of report too.
            let is_rejection = has(self.subject, "rejected") || has(self.opening, "rejected");
            return Some(if is_rejection { Automatic::Bounce } else { Automatic::ReadReceipt });
        }
        let status = part("delivery-status").or_else(|| part("multipart/report"))?;
        let status = status.text().to_ascii_lowercase();
        let actions: Vec<&str> = status.lines().filter_map(|line| line.strip_prefix("action:")).collect();
        let any = |kinds: &str| actions.iter().any(|action| has(action, kinds));
        Some(match () {
            () if any("fail|expired") => Automatic::Bounce,
            () if any("delay") => Automatic::Delay,
            () if any("deliver|relayed|expanded") => Automatic::ReadReceipt,
            () => self.bounce_or_delay(),
        })
    }

    /// A bounce or a delay notice with no report part.
    fn delivery(&self) -> Option<Automatic> {
        let from = self.header("from");
        let in_subject = !self.is_reply_or_forward()
            && (has(self.subject, BOUNCE_SUBJECT)
                || has(self.subject, "deliver|warning") && has(self.subject, DELAY));
        let in_text =
            has(self.opening, BOUNCE_TEXT) || self.opening.contains("deliver") && has(self.opening, DELAY);
        let from_a_system = has(&from, ADMINISTRATOR) || addresses(&from).is_empty();
        // Charlie may well write about mail that it could not deliver.
        let is_notice = if self.from_charlie {
            in_subject && self.has_null_sender()
                || !self.has_receipt && (in_subject || in_text && self.has_null_sender())
        } else {
            has(&from, DAEMON)
                || in_subject
                || in_text && (from_a_system || self.is_machine_made() || self.returns_a_mail())
                || has(&from, "postmaster|post_master")
                    && (self.is_machine_made() || has(self.subject, "fail|error"))
                || has(self.opening, "your message could not be delivered")
                    && has(self.subject, "deliv|remis")
        };
        (is_notice || self.mail.header("x-failed-recipients").is_some()).then(|| self.bounce_or_delay())
    }

    fn returns_a_mail(&self) -> bool {
        !self.is_reply_or_forward() && self.mail.walk().iter().any(|part| part.media_type.contains("rfc822"))
    }

    fn bounce_or_delay(&self) -> Automatic {
        let says = |fragments| has(self.subject, fragments) || has(self.opening, fragments);
        match () {
            () if has(self.subject, "(success)|(relay)|successful mail delivery") => Automatic::ReadReceipt,
            () if has(self.subject, DELAY) || says(DELAY) && !says(GAVE_UP) => Automatic::Delay,
            () => Automatic::Bounce,
        }
    }

    fn read_receipt(&self) -> Option<Automatic> {
        let labelled = wording::is_in(self.label, READ_LABEL) || self.subject.starts_with("return receipt");
        (labelled || has(self.opening, READ_TEXT) && !self.has_receipt).then_some(Automatic::ReadReceipt)
    }

    fn away(&self) -> Option<Automatic> {
        // After "Re:" comes the other side's subject; a responder puts its own words before that.
        let own_subject = self.subject.split("re:").next().unwrap_or_default();
        let is_labelled = !self.label.is_empty() || self.is_machine_made() || !self.has_receipt;
        let in_subject = self.label == "auto"
            || has(own_subject, AWAY_SUBJECT) && is_labelled
            || has(self.subject, "out of office|out of the office") && self.is_machine_made();
        let in_text = has(self.opening, AWAY_TEXT)
            && (self.is_machine_made() || self.from_charlie && !self.has_receipt);
        let names_no_event = receipt::event_ids(self.opening).is_empty();
        let by_headers = self.is_responder() && names_no_event
            || !self.from_charlie
                && self.has_null_sender()
                && self.header("auto-submitted").starts_with("auto");
        (in_subject || in_text || by_headers).then_some(Automatic::OutOfOffice)
    }
}
