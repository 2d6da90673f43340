//! The audit of a log's address or of an evidence file.

use js_sys::{Array, Uint8Array};
use lineage_audit::{CheckError, Excerpt, Inspection, ML_DSA, Section, Transport, Trust, escape};
use lineage_proof::log::Digest;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::platform::Access;
use crate::platform::helpers::Helped;
use crate::platform::trust::Kept;
use crate::platform::worker::{report, report_phase};

/// Its attachment is an array: the evidence file, and the earlier file. Either may be null.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditOrder {
    pub access: Access,
    pub trust: Kept,
    /// Their keys, apart by white space.
    pub witnesses: String,
}

/// Its attachment is the evidence file, or null for that of an export's domain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExcerptOrder {
    pub access: Access,
    pub trust: Kept,
    pub domain: String,
    /// The hash of the file that was checked.
    pub file: Digest,
    pub excerpt: Excerpt,
}

pub async fn file_bytes(file: &web_sys::File) -> Result<Vec<u8>, CheckError> {
    let unreadable = |_| CheckError::Unusable(format!("{} could not be read; is it a folder?", file.name()));
    Ok(Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(unreadable)?).to_vec())
}

pub(super) async fn run(order: AuditOrder, attachment: JsValue) -> Result<Vec<Section>, CheckError> {
    let [evidence, earlier] = [0, 1].map(|at| attachment.unchecked_ref::<Array>().get(at).dyn_into().ok());
    let witnesses = order.witnesses.split_whitespace().map(str::parse).collect::<Result<_, String>>();
    let witnesses =
        witnesses.map_err(|error| CheckError::Unusable(format!("a witness's key cannot be read: {error}")))?;
    let trust = Trust { ml_dsa: Some(ML_DSA), ..order.trust.into() };
    let trust = order.access.policy.iter().try_fold(trust, |trust, text| trust.with_policy(text))?;
    let mut inspection = Inspection { trust, witnesses, domains: Vec::new() };
    if let Some(file) = earlier {
        let read = inspection.since(&file_bytes(&file).await?);
        read.map_err(|error| CheckError::Unusable(format!("{}: {error}", file.name())))?;
    }
    let progress = |done, size| report(done, Some(size));
    match evidence {
        Some(file) => Ok(vec![inspection.evidence(&file_bytes(&file).await?, progress)?]),
        None => inspection.log(Helped(order.access), |phase, done, size| report_phase(phase, done, Some(size))).await,
    }
}

pub(super) async fn excerpt(order: ExcerptOrder, attachment: JsValue) -> Result<Vec<u8>, CheckError> {
    let bytes = match attachment.dyn_into() {
        Ok(file) => file_bytes(&file).await?,
        Err(_) => order.access.wire().get(&format!("/{}.evidence", escape(&order.domain))).await?,
    };
    let progress = |done, count| report(done, Some(count));
    Ok(order.excerpt.pick(&bytes, order.file, order.trust.into(), progress)?.to_bytes())
}
