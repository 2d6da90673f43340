//! Who speaks on a domain's pages. It needs no token, so that a link which no longer works can say whom to ask.

use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use lineage_api::Brand;
use lineage_ledger::brand::Branding;
use lineage_ledger::error::{Result, not_found};
use utoipa_axum::routes;

use super::Routes;
use super::call::Call;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(brand)).routes(routes!(logo))
}

/// What `lineage brand set` gave. A caller who has, or once had, a token for the domain also gets its `controller`.
#[utoipa::path(get, path = "/api/brand/{domain}", responses((status = 200, body = Brand)))]
async fn brand(call: Call, Path(domain): Path<String>) -> Result<Json<Brand>> {
    call.read(move |call, snapshot| {
        let branding = Branding::of(snapshot, Some(&domain))?;
        let is_known = call.caller(snapshot).is_ok_and(|caller| caller.book(snapshot, &domain).is_ok())
            || call.once_covered(snapshot, &domain)?;
        let book = snapshot.book(&domain).ok().filter(|_| is_known);
        let branding = match book {
            Some(book) => branding.or_controller(book.domain()),
            None => branding,
        };
        let brand = branding.reply(&domain);
        let logo = brand.logo.map(|own| format!("{}{own}", call.app.settings.public_url.path));
        Ok(Json(Brand { logo, ..brand }))
    })
    .await
}

/// The image at a brand's `logo`. A new logo has a new address.
#[utoipa::path(get, path = "/api/brand/{domain}/logo/{version}", responses((status = 200, content_type = "image/*")))]
async fn logo(call: Call, Path((domain, version)): Path<(String, String)>) -> Result<Response> {
    let logo = call.read(move |_, snapshot| Ok(Branding::of(snapshot, Some(&domain))?.logo)).await?;
    let logo = logo.filter(|logo| logo.version() == version).ok_or_else(|| not_found("logo not found"))?;
    let headers = [
        (header::CONTENT_TYPE, logo.media_type()),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    Ok((headers, logo.bytes().to_vec()).into_response())
}
