//! A row's two worlds.

use lineage_audit::{CheckError, Client, Page};
use lineage_explain::document::{Branch, Cascade, Options};
use lineage_explain::words::Words;
use lineage_proof::value::{RowKey, Value};
use lineage_rules::whatif::{self, Counterfactual, Question};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Flips, JobReader};
use crate::platform::Wire;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WhatIfAnswer {
    /// The row as it is, from the same records as the other world.
    pub actual: Option<Json>,
    pub other: Option<Json>,
    pub masked: bool,
    pub flips: Flips,
    pub fallen: Vec<Branch>,
}

pub(super) async fn run(
    source: &JobReader,
    question: &Question,
    progress: impl FnMut(usize),
) -> Result<WhatIfAnswer, CheckError> {
    let mut client = source.client();
    let mut page = client.row(subject(question)?, None).await?;
    client.confirm_left_out(&mut page, question).await?;
    let answer = client.what_if(&mut page, question, progress).await?;
    let (flips, mut items) = Flips::of(&page.shown, &source.language, &answer.flipped, &answer.undecided);
    let mut fallen = page.fallen(&answer.flipped);
    if let ([root], false) = (&question.without[..], fallen.is_empty()) {
        fallen = vec![Cascade { effect_id: root.clone(), failed_check: Value::Null, cascade: fallen }];
        items.extend(page.shown.document(Options { language: &source.language, recourse: false }).lineage);
    }
    let fallen = Branch::grow(&fallen, &items, page.shown.versions.newest(), Words::new(&source.language));
    Ok(WhatIfAnswer { flips, fallen, ..worlds(&page, &answer) })
}

/// A page runs this itself: for a row that it holds whole there is no request, and the replay stays out of its Wasm.
pub async fn refold(
    client: &mut Client<Wire>,
    page: &mut Page,
    question: &Question,
) -> Result<WhatIfAnswer, CheckError> {
    client.confirm_left_out(page, question).await?;
    Ok(worlds(page, &whatif::refold(subject(question)?, &page.shown.history(), &question.without)))
}

fn subject(question: &Question) -> Result<&RowKey, CheckError> {
    question.subject.as_ref().ok_or(CheckError::Unusable("a what-if needs a row".into()))
}

fn worlds(page: &Page, answer: &Counterfactual) -> WhatIfAnswer {
    let [actual, other] = [&page.shown.current, &answer.row].map(|row| page.shown.state(row.as_ref()?));
    WhatIfAnswer { actual, other, masked: answer.masked, flips: Flips::default(), fallen: Vec::new() }
}
