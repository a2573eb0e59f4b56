//! Settles which number of a WhatsApp date is the day, which the export never states.

use std::{collections::BTreeSet, ops::RangeInclusive};

use anyhow::{bail, ensure};
use jiff::{SignedDuration, civil::Date};

/// How far from the run a message can be and still count as written at it.
const NEAR: SignedDuration = SignedDuration::from_hours(3 * 24);
/// Years outside these are damaged, or of the Persian, Islamic or Buddhist calendar.
const YEARS: RangeInclusive<i16> = 2000..=2199;
const FIX: &str = "pass --date-order day-first or --date-order month-first";

/// The order of the numbers in a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[expect(clippy::enum_variant_names, reason = "the names are the values of the flag")]
pub enum DateOrder {
    /// 29/09/26
    DayFirst,
    /// 09/29/26
    MonthFirst,
    /// 26/09/29
    YearFirst,
}

use DateOrder::{DayFirst, MonthFirst, YearFirst};

impl DateOrder {
    /// The date that the numbers stand for in this order, if there is one.
    pub(super) fn read(self, [first, second, third]: [i16; 3]) -> Option<Date> {
        let (year, month, day) = match self {
            DayFirst => (third, second, first),
            MonthFirst => (third, first, second),
            YearFirst => (first, second, third),
        };
        let year = Some(if year < 100 { year + 2000 } else { year }).filter(|year| YEARS.contains(year))?;
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    }
}

/// Chooses the order for `dates`, each given with its line number.
pub fn settle(
    dates: &[(usize, [i16; 3])],
    run: &RangeInclusive<Date>,
    given: Option<DateOrder>,
) -> anyhow::Result<DateOrder> {
    let is_valid = |date| [DayFirst, MonthFirst, YearFirst].iter().any(|order| order.read(date).is_some());
    let Some(&(first_line, first)) = dates.iter().find(|(_, date)| is_valid(*date)) else {
        bail!("none of its dates is a Gregorian date; set the phone to that calendar and export again");
    };
    if let Some(order) = given {
        // A later line that disagrees may have been pasted into a message; the first cannot.
        ensure!(
            order.read(first).is_some(),
            "the date on line {first_line} is impossible in the order given; change --date-order or leave it out"
        );
        return Ok(order);
    }
    if first[0] > 31 {
        return Ok(YearFirst);
    }

    let only = |order: DateOrder, other: DateOrder| {
        dates.iter().find(|(_, date)| order.read(*date).is_some() && other.read(*date).is_none())
    };
    let possible: &[DateOrder] = match (only(DayFirst, MonthFirst), only(MonthFirst, DayFirst)) {
        (Some((day, _)), Some((month, _))) => bail!(
            "its dates contradict each other: line {day} has the day first and line {month} the month first, \
             so one may be pasted text; {FIX}"
        ),
        (Some(_), None) => &[DayFirst],
        (None, Some(_)) => &[MonthFirst],
        (None, None) => &[DayFirst, MonthFirst],
    };

    let near = run.start().saturating_sub(NEAR)..=run.end().saturating_add(NEAR);
    let at_run = |order: DateOrder| -> BTreeSet<(usize, Date)> {
        let read = dates.iter().filter_map(|(line, date)| Some((*line, order.read(*date)?)));
        read.filter(|(_, date)| near.contains(date)).collect()
    };
    let placed: BTreeSet<_> = possible.iter().flat_map(|order| at_run(*order)).collect();

    // Nearly every date with a short year can be read year first, and few phones write it so.
    // That reading therefore wins only where it explains more, and never makes a file ambiguous.
    let year_first = at_run(YearFirst);
    if year_first.len() > placed.len()
        && year_first.is_superset(&placed)
        && dates.iter().all(|(_, date)| YearFirst.read(*date).is_some())
    {
        return Ok(YearFirst);
    }

    let differing = dates.iter().find(|(_, date)| DayFirst.read(*date) != MonthFirst.read(*date));
    match (possible, differing) {
        ([order], _) => Ok(*order),
        (_, None) => Ok(DayFirst),
        (_, Some((line, _))) if placed.is_empty() => bail!(
            "the order of day and month is ambiguous, as on line {line}, and neither reading puts a message \
             near the run of {}; check that this is the right export, or {FIX}",
            run.start()
        ),
        (_, Some((line, _))) => match possible.iter().find(|order| at_run(**order) == placed) {
            Some(order) => Ok(*order),
            None => bail!(
                "the order of day and month is ambiguous, as on line {line}: each reading puts different \
                 messages at the run of {}; {FIX}",
                run.start()
            ),
        },
    }
}
