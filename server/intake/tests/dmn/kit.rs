//! The cases of the DMN Technology Compatibility Kit, which `LINEAGE_VECTORS` holds.

use roxmltree::{Document, Node};
use serde_json::{Map, Value as Json};

use crate::Converted;

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

fn children<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

fn name(node: Node) -> String {
    node.attribute("name").unwrap().to_owned()
}

fn value(node: Node) -> Json {
    if let Some(list) = children(node, "list").next() {
        return children(list, "item").map(value).collect();
    }
    let Some(single) = children(node, "value").next() else {
        return Json::Object(children(node, "component").map(|part| (name(part), value(part))).collect());
    };
    let text = single.text().unwrap_or_default();
    match single.attribute((XSI, "type")) {
        _ if single.attribute((XSI, "nil")) == Some("true") => Json::Null,
        Some("xsd:string") => text.into(),
        _ => text.parse().unwrap(),
    }
}

fn flatten(name: String, value: Json, params: &mut Map<String, Json>) {
    match value {
        Json::Object(fields) => {
            fields.into_iter().for_each(|(key, field)| flatten(format!("{name}.{key}"), field, params))
        }
        _ => _ = params.insert(name, value),
    }
}

#[test]
#[ignore = "needs LINEAGE_VECTORS"]
fn every_case_passes() {
    let folder = std::path::Path::new(&std::env::var("LINEAGE_VECTORS").unwrap()).join("dmn");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (mut models, mut cases, mut results) = (0, 0, 0);
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "dmn")) {
        println!("{}", path.display());
        let converted = Converted::new(std::fs::read(&path).unwrap());
        let text = std::fs::read_to_string(path.to_string_lossy().replace(".dmn", "-test-01.xml")).unwrap();
        let document = Document::parse(&text).unwrap();
        for case in children(document.root_element(), "testCase") {
            let mut params = Map::new();
            children(case, "inputNode").for_each(|input| flatten(name(input), value(input), &mut params));
            let params = Json::Object(params);
            for result in children(case, "resultNode") {
                converted.gives(&params, &name(result), &value(children(result, "expected").next().unwrap()));
                results += 1;
            }
            cases += 1;
        }
        models += 1;
    }
    println!("{models} models, {cases} cases, {results} results");
    assert!(models >= 23 && cases > models && results > cases);
}
