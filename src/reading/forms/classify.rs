//! Sorts each sentence of a mail: it makes a claim, is accounted for, or is unrecognised.

use std::collections::HashSet;

use super::{
    artifact::drive_references,
    classified::{Classified, Unrecognised},
    context::{Context, Known},
    lines, receipt,
    sentence::{LONGEST_FORM, Place, Sentence},
};
use crate::reading::{
    mail::{MailText, PartKind},
    words::{self, is_link},
};

pub fn classify(mail: &MailText, context: &Context) -> Classified {
    let (known, mut classified) = (Known::of(context), Classified::default());
    let (repeated, body): (Vec<_>, Vec<_>) =
        lines::sentences(&mail.body(), Place::Own, &known).into_iter().partition(Sentence::is_repeated);
    add_sentences(&mut classified, &body, &known);
    for Sentence { text, place, .. } in repeated {
        match place {
            Place::Echo => classified.echoed.extend(words::ids_in(&text).map(|(_, id)| id)),
            // With no receipt above it, what looks like a quote of Charlie's may be a second answer.
            _ if classified.claims.is_empty() => classified.unrecognised.push(Unrecognised { text, place }),
            _ => {}
        }
    }

    // The other parts claim nothing, and are accounted for where they repeat the body.
    let said: HashSet<&[String]> = body.iter().map(|sentence| sentence.words.as_slice()).collect();
    let flowing = format!(" {} ", body.iter().map(Sentence::key).collect::<Vec<_>>().join(" "));
    let others = [
        (PartKind::Alternative, Place::Aside),
        (PartKind::Hidden, Place::Aside),
        (PartKind::Attachment, Place::Attachment),
    ];
    for (kind, place) in others {
        let mut sentences = lines::sentences(&mail.joined(kind), place, &known);
        sentences.retain(|sentence| !sentence.is_repeated());
        // A plain version breaks its lines in other places than the HTML does, but it leaves out no word.
        let is_version = kind == PartKind::Alternative && has_every_word(&sentences, &body);
        let is_rewrapped = |sentence: &Sentence| {
            is_version && sentence.words.len() > 1 && known.finds(&flowing, &format!(" {} ", sentence.key()))
        };
        sentences.retain(|sentence| !said.contains(sentence.words.as_slice()) && !is_rewrapped(sentence));
        add_sentences(&mut classified, &sentences, &known);
    }

    let subject = words::words(&words::plain(&mail.subject));
    if !known.is_our_subject(&subject) && !said.contains(subject.as_slice()) {
        classified.unrecognised.push(Unrecognised { text: mail.subject.clone(), place: Place::Header });
    }
    for name in [PartKind::DisplayName, PartKind::ReplyTo].map(|kind| mail.joined(kind)) {
        if !known.is_our_name(&words::words(&words::plain(&name))) {
            classified.unrecognised.push(Unrecognised { text: name, place: Place::Header });
        }
    }
    let files = mail.files.iter().map(|file| Unrecognised { text: file.to_string(), place: Place::File });
    classified.unrecognised.extend(files);
    classified
}

fn is_address(word: &str) -> bool {
    !is_link(word)
        && word.split_once('@').is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty())
}

/// Whether `version` has the words of `original` in their order, links aside.
fn has_every_word(version: &[Sentence], original: &[Sentence]) -> bool {
    let mut rest = version.iter().flat_map(|sentence| &sentence.words);
    let mut wanted = original.iter().flat_map(|sentence| &sentence.words).filter(|word| !is_link(word));
    wanted.all(|word| rest.any(|next| next == word))
}

fn add_sentences(classified: &mut Classified, sentences: &[Sentence], known: &Known) {
    let own = sentences.iter().filter(|sentence| matches!(sentence.place, Place::Own | Place::Code));
    classified.named.extend(own.flat_map(|sentence| words::ids_in(&sentence.text)).map(|(_, id)| id));
    let is_in_list_of_prose = sentences.iter().enumerate().any(|(at, sentence)| {
        sentence.is_list_item
            && !known.is_courtesy(sentence)
            && receipt::find(&sentences[at..], known, &classified.named).is_none()
    });

    let mut is_accounted = vec![false; sentences.len()];
    let (mut at, mut follows_form, mut is_below_address) = (0, false, false);
    while let Some(sentence) = sentences.get(at) {
        // What other words lead into may be an example, and so may one item of a list of other matters.
        let is_prose =
            |last: usize| !is_accounted[last] && (!follows_form || sentences[last].text.ends_with(':'));
        let may_be_example = sentence.is_led_into && at.checked_sub(1).is_some_and(is_prose)
            || sentence.is_list_item && is_in_list_of_prose;
        let claims_so_far = classified.claims.len();
        let is_plain = sentence.place == Place::Own && !may_be_example && !is_below_address;
        let (length, has_no_free_text) = match receipt::find(&sentences[at..], known, &classified.named) {
            Some(form) if is_plain => {
                classified.claims.extend(form.claims);
                (form.length, form.has_no_free_text)
            }
            Some(_) => (1, false),
            None if known.is_courtesy(sentence) => (1, true),
            None => known.boilerplate_at(&sentences[at..]).map_or((1, false), |length| (length, true)),
        };
        is_accounted[at..at + length].fill(has_no_free_text);
        follows_form = classified.claims.len() > claims_so_far;
        // An unrecognised line with a mail address is how the header of a quote looks in any language.
        is_below_address |=
            !has_no_free_text && !follows_form && sentence.words.iter().any(|word| is_address(word));
        at += length;
    }

    for (at, sentence) in sentences.iter().enumerate().filter(|(at, _)| !is_accounted[*at]) {
        // A footer's link may stand on a line of its own, and differ from mail to mail.
        let is_beside_boilerplate = || {
            let earlier = at.saturating_sub(LONGEST_FORM)..at;
            earlier.into_iter().any(|start| known.boilerplate_at(&sentences[start..]) == Some(at - start))
                || known.boilerplate_at(&sentences[at + 1..]).is_some()
        };
        let is_only_link = sentence.words.iter().all(|word| is_link(word));
        if !(is_only_link && drive_references(&sentence.text).is_empty() && is_beside_boilerplate()) {
            classified.unrecognised.push(Unrecognised { text: sentence.text.clone(), place: sentence.place });
        }
    }
}
