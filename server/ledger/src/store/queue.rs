//! The reviewers' queue and the retention records in force: more groups of `members`, whose ids are effect ids.

use super::Db;
use super::postings::short_hash;
use super::sql::Param;
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub enum Roster<'a> {
    /// The open cases. A place is the day due, then the decision's entry.
    Open,
    /// Those of them that anyone has, in the same places.
    Claimed,
    /// Those that this user has.
    AssignedTo(&'a str),
    /// A place is the hold's entry.
    Holds,
    /// The erasures that wait, likewise.
    Postponed,
    /// One user's calls of one tool that went to a person. A place is the decision's entry.
    Calls { user: &'a str, tool: &'a str },
}

impl Roster<'_> {
    /// An index's group starts with the length of an entity's name, which is never 0.
    fn group(self) -> Vec<u8> {
        match self {
            Self::Open => b"\0reviews".into(),
            Self::Claimed => b"\0claimed".into(),
            Self::AssignedTo(user) => [b"\0assigned\0", user.as_bytes()].concat(),
            Self::Calls { user, tool } => [&b"\0calls\0"[..], user.as_bytes(), b"\0", tool.as_bytes()].concat(),
            Self::Holds => b"\0holds".into(),
            Self::Postponed => b"\0postponed".into(),
        }
    }

    fn key(self, domain: &str) -> i64 {
        short_hash(&[domain.as_bytes(), &self.group()])
    }
}

pub(super) fn queue_key(domain: &str) -> i64 {
    Roster::Open.key(domain)
}

impl Db {
    pub fn set_listed(&self, domain: &str, roster: Roster, place: i64, effect_id: &str, is_listed: bool) -> Result<()> {
        let member = (roster.group(), place);
        match is_listed {
            true => self.join_group(domain, &member, effect_id),
            false => self.leave_group(domain, &member, effect_id),
        }
    }

    /// The open cases, as place and effect id, strictly after the place `after`.
    pub fn waiting(&self, domain: &str, after: u64, limit: usize) -> Result<Vec<(u64, String)>> {
        self.listed(domain, Roster::Open, None, after, limit)
    }

    /// The effect ids in a roster's last places, the very last first.
    pub fn last_listed(&self, domain: &str, roster: Roster, limit: usize) -> Result<Vec<String>> {
        let params = [Param::from(roster.key(domain)), (limit as u64).into()];
        let statement = "SELECT id FROM members WHERE key = $1 ORDER BY place DESC LIMIT $2";
        self.sql.query(statement, &params)?.iter().map(|row| row.text(0)).collect()
    }

    /// As [`Self::waiting`] for any roster, without the places that `except` has too.
    pub fn listed(
        &self,
        domain: &str,
        roster: Roster,
        except: Option<Roster>,
        after: u64,
        limit: usize,
    ) -> Result<Vec<(u64, String)>> {
        let mut params = vec![Param::from(roster.key(domain)), after.into()];
        params.extend(except.map(|except| Param::from(except.key(domain))));
        params.push((limit as u64).into());
        let statement = match except {
            None => "SELECT place, id FROM members WHERE key = $1 AND place > $2 ORDER BY place LIMIT $3",
            Some(_) => {
                "SELECT place, id FROM members AS own WHERE key = $1 AND place > $2
                AND NOT EXISTS (SELECT 1 FROM members WHERE key = $3 AND place = own.place) ORDER BY place LIMIT $4"
            }
        };
        self.sql.query(statement, &params)?.iter().map(|row| Ok((row.index(0)?, row.text(1)?))).collect()
    }
}
