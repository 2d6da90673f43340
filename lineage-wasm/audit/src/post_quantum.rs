//! ML-DSA-44. Nothing that a customer's page reaches names it, so the linker leaves it out of that download.

use lineage_proof::log::MlDsa;
use ml_dsa::{EncodedSignature, EncodedVerifyingKey, MlDsa44, Signature, VerifyingKey};

pub const ML_DSA: MlDsa = |key, message, signature| holds(key, message, signature) == Some(true);

/// FIPS 204, with an empty context.
fn holds(key: &[u8], message: &[u8], signature: &[u8]) -> Option<bool> {
    let key = VerifyingKey::<MlDsa44>::decode(&EncodedVerifyingKey::<MlDsa44>::try_from(key).ok()?);
    let signature = Signature::<MlDsa44>::decode(&EncodedSignature::<MlDsa44>::try_from(signature).ok()?)?;
    Some(key.verify_with_context(message, &[], &signature))
}
