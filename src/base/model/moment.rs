//! A date and a time, read as platforms, spreadsheets and people write them.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

/// English, German, French, Spanish, Portuguese, Italian, Dutch and Swedish.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août agosto augustus augusti",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
];
/// The Latin words that may follow the date. Any other, such as `noon` or `CST`, would change its meaning.
const AROUND_TIME: [&str; 15] =
    ["am", "pm", "t", "z", "utc", "gmt", "h", "at", "uhr", "um", "om", "kl", "a", "las", "alle"];
const MORNING: [&str; 4] = ["am", "오전", "上午", "午前"];
const AFTERNOON: [&str; 4] = ["pm", "오후", "下午", "午後"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment {
    pub date: Date,
    /// Without it, the moment is any time of that day.
    pub time: Option<Time>,
    /// Without it, the moment is in the course's time zone.
    pub offset: Option<Offset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MomentError {
    /// Such as `3/4/2027`.
    DayOrMonthFirst,
    /// Such as `27-03-03`.
    YearFirstOrLast,
    /// Such as `noon`, or `CST`, which several zones are called.
    UnknownWord,
    NoDate,
}

impl fmt::Display for MomentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DayOrMonthFirst => "is ambiguous: the day or the month could come first; write it like 2027-03-01 23:59",
                        Self::YearFirstOrLast => "is ambiguous: the year could come first or last; write it like 2027-03-01 23:59",
            Self::UnknownWord => "has a word that is not understood; write it like 2027-03-01 23:59, with an offset such as +01:00 for another zone",
Self::NoDate => "is not a date; write it like 2027-03-01 23:59",
        })
    }
}

impl Moment {
    /// The first and the last instant that this can be. They differ for a whole day, and for an
    /// hour that a change of the clocks repeats or skips.
    pub fn span(self, zone: &TimeZone) -> Option<(Timestamp, Timestamp)> {
        let zone = self.offset.map_or_else(|| zone.clone(), TimeZone::fixed);
        let at = |otherwise: Time| {
            zone.to_ambiguous_timestamp(self.date.to_datetime(self.time.unwrap_or(otherwise)))
        };
        Some((
            at(Time::midnight()).earlier().ok()?,
            at(jiff::civil::time(23, 59, 59, 0)).later().ok()?,
        ))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.date)?;
        match self.time {
            Some(time) if time.second() == 0 => {
                write!(f, " {:02}:{:02}", time.hour(), time.minute())?
            }
            Some(time) => write!(f, " {time}")?,
            None => {}
        }
        let Some(minutes) = self.offset.map(|offset| offset.seconds() / 60) else {
            return Ok(());
        };
        let sign = if minutes < 0 { '-' } else { '+' };
        write!(f, " {sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|error| format!("{text:?} {error}"))
    }
}

/// A run of digits, with what stands between it and the digits before it.
#[derive(Clone, Copy)]
struct Digits<'a> {
    before: &'a str,
    digits: &'a str,
}

impl Digits<'_> {
    fn value(self) -> i32 {
        self.digits.parse().unwrap_or(i32::MAX)
    }
}

fn numbers(mut text: &str) -> Vec<Digits<'_>> {
    let mut numbers = Vec::new();
    while let Some(start) = text.find(|c: char| c.is_ascii_digit()) {
        let (before, rest) = text.split_at(start);
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        numbers.push(Digits { before, digits });
        text = after;
    }
    numbers
}

/// The month whose name begins with `word`, if only one's does.
fn month_named(word: &str) -> Option<i32> {
    let fits = |&month: &usize| {
        word.len() >= 3 && MONTHS[month].split(' ').any(|name| name.starts_with(word))
    };
    let mut months = (0..12).filter(fits);
    months.next().filter(|_| months.next().is_none()).map(|month| month as i32 + 1)
}

impl FromStr for Moment {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        let lower = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm");
        let words: Vec<&str> = lower.split(|c: char| !c.is_alphabetic()).collect();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        // The weekday comes first, and `mar.` is Tuesday in French.
        let month = words.iter().rev().find_map(|word| month_named(word));
        let numbers = numbers(&lower);
        let (date, clock) = read_date(&numbers, month)?;
        let is_signed = |number: &Digits| number.before.ends_with(['+', '-']);
        let offset_at = clock.iter().skip(1).position(is_signed).map_or(clock.len(), |at| at + 1);
        let (clock, offset) = clock.split_at(offset_at);
        let is_utc = has(&["z", "utc", "gmt"]);
        let last_words = lower.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let around_time =
            clock.iter().chain(offset).map(|number| number.before).chain([last_words]);
        let mut words_around =
            around_time.flat_map(|text| text.split(|c: char| !c.is_alphabetic()));
        if words_around
            .any(|word| !word.is_empty() && word.is_ascii() && !AROUND_TIME.contains(&word))
        {
            return Err(MomentError::UnknownWord);
        }
        let time = match clock {
            [] => None,
            _ => Some(read_time(clock, has(&MORNING), has(&AFTERNOON)).ok_or(MomentError::NoDate)?),
        };
        let offset = match offset {
            [] => is_utc.then_some(Offset::UTC).filter(|_| time.is_some()),
            _ => Some(read_offset(offset).ok_or(MomentError::NoDate)?),
        };
        Ok(Self { date, time, offset })
    }
}

/// The date, and the numbers that follow it.
fn read_date<'a>(
    numbers: &'a [Digits<'a>],
    month: Option<i32>,
) -> Result<(Date, &'a [Digits<'a>]), MomentError> {
    let (year, month, day, rest) = match (month, numbers) {
        (Some(month), [year, day, rest @ ..]) if year.digits.len() == 4 => {
            (year, month, day.value(), rest)
        }
        (Some(month), [day, year, rest @ ..]) => (year, month, day.value(), rest),
        (None, [year, month, day, rest @ ..]) if year.digits.len() == 4 => {
            (year, month.value(), day.value(), rest)
        }
        (None, [first, second, year, rest @ ..]) => {
            let (a, b) = (first.value(), second.value());
            let may_be_a_year = a >= 20 && a != year.value() && year.digits.len() == 2;
            if may_be_a_year && !second.before.starts_with('.') {
                return Err(MomentError::YearFirstOrLast);
            }
            // Those who write dates with dots put the day first.
            if a > 12 || a == b || (b <= 12 && second.before.starts_with('.')) {
                (year, b, a, rest)
            } else if b > 12 {
                (year, a, b, rest)
            } else {
                return Err(MomentError::DayOrMonthFirst);
            }
        }
        _ => return Err(MomentError::NoDate),
    };
    // In `1 March 23:59` there is no year.
    let is_hour = rest.first().is_some_and(|next| next.before == ":");
    let year = match year.digits.len() {
        2 if !is_hour => 2000 + year.value(),
        4 if (1970..2200).contains(&year.value()) => year.value(),
        _ => return Err(MomentError::NoDate),
    };
    let date = || Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok();
    Ok((date().ok_or(MomentError::NoDate)?, rest))
}

fn read_time(clock: &[Digits], is_morning: bool, is_afternoon: bool) -> Option<Time> {
    let has_half = is_morning || is_afternoon;
    let (hour, minute, second) = match clock {
        [both] if both.digits.len() > 2 => (both.value() / 100, both.value() % 100, 0),
        [hour] if has_half => (hour.value(), 0, 0),
        [hour, minute] => (hour.value(), minute.value(), 0),
        // A fraction of a second is dropped.
        [hour, minute, second] | [hour, minute, second, _] => {
            (hour.value(), minute.value(), second.value())
        }
        _ => return None,
    };
    let hour = match hour {
        1..=11 if is_afternoon => hour + 12,
        12 if is_morning => 0,
        _ => hour,
    };
    Time::new(hour.try_into().ok()?, minute.try_into().ok()?, second.try_into().ok()?, 0).ok()
}

fn read_offset(parts: &[Digits]) -> Option<Offset> {
    let (hours, minutes) = match parts {
        [both] if both.digits.len() == 4 => (both.value() / 100, both.value() % 100),
        [hours] => (hours.value(), 0),
        [hours, minutes] if minutes.before == ":" => (hours.value(), minutes.value()),
        _ => return None,
    };
    let sign = if parts[0].before.ends_with('-') { -1 } else { 1 };
    let is_possible = hours <= 14 && minutes < 60;
    Offset::from_seconds(is_possible.then(|| sign * (hours * 3600 + minutes * 60))?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, MomentError> {
        text.parse::<Moment>().map(String::from)
    }

    #[test]
    fn spellings_of_one_time_read_alike() {
        let spellings = [
            "2027-03-14 21:05",
            "2027-03-14T21:05:00",
            "2027/3/14 9:05 PM",
            "14.03.2027 21:05",
            "14.3.27, 21.05 Uhr",
            "3/14/2027 9:05:00 p.m.",
            "14/03/2027 21h05",
            "14-Mar-27 21:05",
            "Mar 14, 2027 905 PM",
            "14 March, 2027 9_05 PM",
            "Sunday, 14 March 2027, 9:05 PM",
            "Sonntag, 14. März 2027, 21:05",
            "domingo, 14 de marzo de 2027, 21:05",
            "2027년 3월 14일(일요일) 오후 9:05",
            "March 14th 2027 at 9:05pm",
        ];
        for text in spellings {
            assert_eq!(read(text).as_deref(), Ok("2027-03-14 21:05"), "{text}");
        }
        assert_eq!(read("mar. 2 févr. 2027 12:10 AM").unwrap(), "2027-02-02 00:10");
        assert_eq!(read("1.3.2027").unwrap(), "2027-03-01");
    }

    #[test]
    fn offsets_are_kept_and_read_back() {
        for (text, shown) in [
            ("2026-03-03T10:00:07.000000-08:00", "2026-03-03 10:00:07 -08:00"),
            ("2026-03-03 10:00:00 UTC", "2026-03-03 10:00 +00:00"),
            ("2026-03-03 10:00 +0530", "2026-03-03 10:00 +05:30"),
        ] {
            assert_eq!(read(text).unwrap(), shown);
            assert_eq!(read(shown).unwrap(), shown);
        }
    }

    #[test]
    fn what_could_be_two_times_or_none_is_refused() {
        assert_eq!(read("3/4/2027 10:00"), Err(MomentError::DayOrMonthFirst));
        assert_eq!(read("27-03-03 23:59"), Err(MomentError::YearFirstOrLast));
        for text in ["2027-03-04 10:00 CST", "2027-03-04 23:59 AoE", "2027-03-04 noon"] {
            assert_eq!(read(text), Err(MomentError::UnknownWord), "{text}");
        }
        for text in
            ["", "-", "46450,99", "1 March 23:59", "2027-02-30", "2027-03-01 25:00", "2027-03-01 9"]
        {
            assert_eq!(read(text), Err(MomentError::NoDate), "{text}");
        }
    }

    #[test]
    fn a_repeated_hour_spans_both_of_its_instants() {
        let berlin = TimeZone::get("Europe/Berlin").unwrap();
        let seconds = |text: &str| {
            let (first, last) = text.parse::<Moment>().unwrap().span(&berlin).unwrap();
            last.as_second() - first.as_second()
        };
        assert_eq!([seconds("2027-10-31 02:30"), seconds("2027-10-31 03:30")], [3600, 0]);
        assert_eq!(seconds("2027-03-28"), 23 * 3600 - 1);
    }
}
