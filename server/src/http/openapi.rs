//! Completes the description that the routes give of themselves with what they share: tokens, parameters and errors.

use serde_json::{Value as Json, json};

use super::parameters;

pub const PATH: &str = "/api/openapi.json";

/// The starts of the paths that anyone may read.
const PUBLIC: [&str; 12] = [
    PATH,
    "/api/session",
    "/api/walk/",
    "/healthz",
    "/readyz",
    "/tlog/",
    "/v1/head",
    "/v1/health",
    "/v1/log",
    "/v1/receipts/",
    "/v1/registry/",
    "/v1/worlds/",
];

const ERRORS: [(&str, &str); 10] = [
    ("400", "The request is malformed"),
    ("401", "The token is missing, unknown, expired or revoked"),
    ("403", "The token may not do this"),
    ("404", "It does not exist, or the reader may not see it"),
    ("408", "The body took too long to arrive"),
    ("413", "The body is past a limit"),
    ("422", "An idempotency key was used for other content, or the work is past a limit"),
    ("429", "Past a rate limit; see Retry-After"),
    ("500", "The store failed"),
    ("503", "The store cannot be read, or a write may or may not have been stored"),
];

fn query_parameter(name: &str) -> Json {
    let (text, count) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 0}));
    let choice = |words: &[&str]| json!({"type": "string", "enum": words});
    let (schema, description) = match name {
        "as" => (text, "The role to read as. Only an auditor may name another"),
        "viewer" => (text, "The user to read as. Only an auditor may name another"),
        "entity" => (text, "An entity"),
        "id" => (text, "With `entity`, the row whose lineage is asked for"),
        "effectId" => (text, "One decision"),
        "attempts" => (json!({"type": "boolean"}), "For an auditor: with the refusals that only named the row"),
        "where" => (text, "An expression over `row`, which is a decision"),
        "sample" => (count, "How many decisions to draw"),
        "seed" => (text, "Makes a sample repeatable"),
        "size" => (count, "Answer from the log's first entries, this many"),
        "after" => (count, "The `next` of the page before"),
        "limit" => (count, "The size of a page: 100 unless given, and at most 500"),
        "order" => (choice(&["oldest", "newest"]), "Which end comes first"),
        "withoutEffect" => (json!({"type": "array", "items": text}), "Decisions to leave out of a what-if"),
        "mode" => (choice(&["refold", "replay"]), "Whether a what-if decides later decisions again"),
        "format" => (choice(&["json", "html", "pdf", "csv", "evidence"]), "The form of the reply"),
        "profile" => (choice(&["gdpr-22", "adverse-action", "controls"]), "The layout of a document"),
        "lang" => (text, "The language of explanations, in place of Accept-Language"),
        "from" => (count, "The first entry"),
        "since" => (count, "The size of a checkpoint that the reader holds, to be proved from"),
        "rules" => (count, "The entry of the newest domain version that the reader holds"),
        _ => (text, ""),
    };
    json!({"name": name, "in": "query", "description": description, "schema": schema})
}

fn complete_operation(path: &str, method: &str, operation: &mut Json) {
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    let segments = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_path =
        segments.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    let in_query = parameters::of(path).map(query_parameter);
    let last_id = json!({"name": "after", "in": "query", "description": "The last id of the page before", "schema": {"type": "string"}});
    for parameter in in_path.chain(path.ends_with("/world").then_some(last_id)).chain(in_query) {
        if parameters.iter().all(|known| known["name"] != parameter["name"]) {
            parameters.push(parameter);
        }
    }
    operation["parameters"] = parameters.into();
    // Functions in different modules may share a name.
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "api", "domain"].contains(word));
    operation["operationId"] = [method].into_iter().chain(words).collect::<Vec<_>>().join("_").into();
    if PUBLIC.iter().any(|start| path.starts_with(start)) {
        operation["security"] = json!([{}, {"token": []}]);
    }
    let responses = &mut operation["responses"];
    for response in responses.as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        if response["description"].as_str().is_none_or(str::is_empty) {
            response["description"] = "The answer".into();
        }
    }
    if path.ends_with("/decisions") {
        for kind in ["text/html", "text/csv", "application/pdf", "application/octet-stream"] {
            responses["200"]["content"][kind] = json!({});
        }
    }
    let envelope = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}});
    for (status, description) in
        ERRORS.iter().filter(|(status, _)| method == "post" || !["408", "413"].contains(status))
    {
        responses[*status] = json!({"description": description, "content": envelope});
    }
}

pub fn complete(routes: &utoipa::openapi::OpenApi) -> Json {
    let mut all = json!(routes);
    all["info"] =
        json!({"title": "Lineage", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION")});
    all["paths"][PATH] =
        json!({"get": {"summary": "This description.", "responses": {"200": {"content": {"application/json": {}}}}}});
    for (route, mut item) in all["paths"].as_object_mut().map(std::mem::take).unwrap_or_default() {
        // OpenAPI has no parameter that spans segments.
        let path = route.replace("{*", "{");
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            complete_operation(&path, method, operation);
        }
        all["paths"][path] = item;
    }
    all["security"] = json!([{"token": []}, {"link": []}]);
    all["components"]["securitySchemes"] = json!({
        "token": {"type": "http", "scheme": "bearer", "description": "64 hex digits, from `lineage token new` or a link"},
        "link": {"type": "apiKey", "in": "query", "name": "access_token", "description": "A link's token, and no other"},
    });
    let (schemas, text) = (&mut all["components"]["schemas"], json!({"type": "string"}));
    let error =
        json!({"type": "object", "required": ["class", "message"], "properties": {"class": text, "message": text}});
    schemas["Error"] = json!({"type": "object", "required": ["error"], "properties": {"error": error}});
    schemas["Id"]["type"] = json!(["string", "number"]);
    schemas["RecordBody"]["properties"]["status"]["enum"] = json!(["confirmed", "rejected", "referred", "noted"]);
    for body in ["ExecBody", "RecordBody"] {
        schemas[body]["properties"]["params"]["type"] = json!(["object", "null"]);
    }
    let record = &mut all["paths"]["/api/agent/{domain}/record"]["post"]["requestBody"]["content"]["application/json"];
    record["schema"] = json!({"oneOf": [record["schema"], {"type": "array", "items": record["schema"]}]});
    all
}
