//! What only the demo shows: its questions, the switch between readers, and tampering.

use leptos::prelude::*;

use super::context::{App, reactive};
use super::forms::select;
use crate::components::{link, spoken};
use crate::platform::base;

/// Each question, who asks it, and where it is answered.
const QUESTIONS: [(&str, &str, &str); 9] = [
    ("Why was my loan refused?", "An applicant", "/e/loans/lucia-1?as=applicant"),
    ("Why was my refund refused?", "A customer", "/e/deals/e19?as=customer"),
    ("I was four days late. Can a person look again?", "A customer", "/e/deals/e29?as=customer"),
    ("What is the trail for Deal 42?", "An auditor", "/d/deals/Deal/deal_42"),
    ("What if this had been rejected?", "A rule's author", "/d/deals/Deal/deal_42?without=e11"),
    ("What does the lender’s policy say, and what changed?", "A rule's author", "/rules/loans"),
    ("Why did CI fail?", "An engineer", "/workbench?q=mission/incident/ci-failed"),
    ("Why was my agent's eighth order stopped?", "An investor", "/e/invest/e11?as=investor"),
    ("What fell when the deposit bounced?", "An operator", "/e/invest/e29"),
];

pub fn questions() -> AnyView {
    let questions = QUESTIONS.map(
        |(question, who, href)| view! { <li><a href=base::href(href)><span>{who}" asks"</span>{question}</a></li> },
    );
    view! {
        <div class="hero">
            <h1>"Ask why. Then check the answer yourself."</h1>
            <p>
                "Lineage keeps automated decisions in a signed log. Your browser fetches the raw records, proves them \
                and runs the rules again before it shows you a word."
            </p>
            <ul class="questions">{questions.into_iter().collect_view()}</ul>
        </div>
    }
    .into_any()
}

/// Nothing, unless this is the demo read with no token.
pub fn bar(app: App, domain: String) -> AnyView {
    reactive(move || {
        let session = app.session.get().and_then(Result::ok).filter(|session| session.is_visitor());
        let known = session.and_then(|session| session.domains.into_iter().find(|known| known.name == domain));
        let Some(known) = known else { return ().into_any() };
        let readers = known.roles.iter().filter_map(|role| match role.user.as_ref()? {
            user if *user == role.name => Some((role.name.clone(), spoken(user))),
            user => Some((role.name.clone(), format!("{} ({user})", spoken(&role.name)))),
        });
        let switch = move |role| {
            app.router.go(&app.address().without(&["viewer", "view", "user", "after"]).with("as", [role]).href());
        };
        let role = Memo::new(move |_| app.access.get().role);
        let tampering = reactive(move || {
            let address = app.router.address.get();
            match address.get("tamper") {
                None => link(Some(address.with("tamper", ["1".into()]).href()), "Tamper with a record"),
                Some(_) => {
                    let undo = link(Some(address.without(&["tamper"]).href()), "Stop tampering");
                    view! { "One byte of a record is being altered in this tab. The log is untouched. "{undo} }
                        .into_any()
                }
            }
        });
        view! {
            <div class="demo">
                <a class="tag" href=base::href("/")>"Demo"</a>
                {select("Reading as", readers.collect(), role, switch)}
                <p>{tampering}</p>
            </div>
        }
        .into_any()
    })
}
