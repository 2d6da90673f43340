//! From someone's groups at the provider to their roles here.

use std::str::FromStr;

use lineage_api::access::DomainRole;
use lineage_ledger::users::Rights;
use serde_json::{Map, Value as Json};

/// Stands for all who can sign in at the provider.
const EVERYONE: &str = "*";

#[derive(Clone, Debug)]
pub struct GroupRole {
    pub group: String,
    pub given: DomainRole,
}

impl FromStr for GroupRole {
    type Err = &'static str;

    /// A group's name may hold `=` itself, as one from LDAP does.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once('=').and_then(|(group, given)| Some((group, given.split_once(':')?)));
        match parts {
            Some((group, (domain, role))) if ![group, domain, role].contains(&"") => {
                Ok(Self { group: group.into(), given: DomainRole { domain: domain.into(), role: role.into() } })
            }
            _ => Err("write GROUP=DOMAIN:ROLE, such as credit-team=loans:reviewer"),
        }
    }
}

pub struct Groups {
    /// For each domain, the first that matches counts.
    pub roles: Vec<GroupRole>,
    pub admins: Vec<String>,
}

impl Groups {
    pub fn rights(&self, groups: &[String]) -> Rights {
        let mut rights = Rights { admin: self.admins.iter().any(|group| groups.contains(group)), roles: Vec::new() };
        for GroupRole { group, given } in &self.roles {
            let has_role = rights.roles.iter().any(|earlier| earlier.domain == given.domain);
            if !has_role && (group == EVERYONE || groups.contains(group)) {
                rights.roles.push(given.clone());
            }
        }
        rights
    }
}

/// `None` if there is no such claim. `name` is a claim's own, or a path such as Keycloak's `realm_access.roles`.
pub(super) fn in_claims(claims: &Map<String, Json>, name: &str) -> Option<Vec<String>> {
    let nested = || {
        let (first, rest) = name.split_once('.')?;
        rest.split('.').try_fold(claims.get(first)?, |claim, step| claim.get(step))
    };
    match claims.get(name).or_else(nested)? {
        Json::String(group) => Some(vec![group.clone()]),
        Json::Array(groups) => Some(groups.iter().filter_map(Json::as_str).map(String::from).collect()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_match_gives_each_domains_role() {
        let written = ["cn=audit,dc=corp=loans:auditor", "support=loans:support", "support=shop:clerk", "*=shop:guest"];
        let groups = Groups { roles: written.map(|text| text.parse().unwrap()).into(), admins: vec!["it".into()] };
        let rights = |names: &[&str]| {
            let rights = groups.rights(&names.iter().map(ToString::to_string).collect::<Vec<_>>());
            let roles = rights.roles.iter().map(|given| format!("{}:{}", given.domain, given.role));
            (roles.collect::<Vec<_>>().join(" "), rights.admin)
        };
        assert_eq!(rights(&["support", "cn=audit,dc=corp"]), ("loans:auditor shop:clerk".into(), false));
        assert_eq!(rights(&["Support", "it"]), ("shop:guest".into(), true));
        for text in ["support", "support=loans", "=loans:clerk", "support=:clerk", "support=loans:"] {
            assert!(text.parse::<GroupRole>().is_err(), "{text}");
        }
    }

    #[test]
    fn groups_are_found_as_providers_write_them() {
        let claims = r#"{"hd": "a.example", "realm_access": {"roles": ["x", 1]}, "https://a.example/g": [], "n": 1}"#;
        let claims = serde_json::from_str(claims).unwrap();
        assert_eq!(in_claims(&claims, "hd").unwrap(), ["a.example"]);
        assert_eq!(in_claims(&claims, "realm_access.roles").unwrap(), ["x"]);
        assert_eq!(in_claims(&claims, "https://a.example/g"), Some(Vec::new()));
        assert_eq!((in_claims(&claims, "groups"), in_claims(&claims, "n")), (None, None));
    }
}
