//! Boxed expressions: the logic of a decision or a knowledge model.

use super::feel::{self, Argument};
use super::term::Term;
use super::translator::{Operand, Scope, Translator};
use super::types::Declared;
use super::xml::Element;
use super::{Refusal, Result};

impl<'a> Translator<'a> {
    pub fn boxed(&mut self, logic: Element<'a>, scope: &Scope<'a>) -> Result<Operand<'a>> {
        let translated = self.nested(|this| {
            let operand = match logic.tag() {
                "literalExpression" | "inputExpression" | "outputEntry" | "defaultOutputEntry" => {
                    let expr = feel::expression(&logic.feel()?, &this.vocabulary(scope, None))?;
                    this.expression(&expr, scope)?
                }
                "decisionTable" => this.table(logic, scope)?,
                "context" => this.context(logic, scope)?,
                "invocation" => this.invocation(logic, scope)?,
                "conditional" => {
                    let [test, yes, no] = ["if", "then", "else"].map(|tag| this.inside(logic.child(tag), scope));
                    this.choice(test?, yes?, no?)?
                }
                "list" => {
                    let items =
                        logic.children().filter(|item| !matches!(item.tag(), "description" | "extensionElements"));
                    Operand::List(items.map(|item| this.boxed(item, scope)).collect::<Result<_>>()?)
                }
                tag => return Err(Refusal::unsupported(format!("<{tag}>"))),
            };
            this.declared_by(Some(logic), operand)
        });
        translated.map_err(|refusal| refusal.at(logic))
    }

    /// The logic in `element`, or null if there is none.
    fn inside(&mut self, element: Option<Element<'a>>, scope: &Scope<'a>) -> Result<Operand<'a>> {
        element.and_then(Element::logic).map_or(Ok(Term::null().into()), |logic| self.boxed(logic, scope))
    }

    /// Holds `operand` to the `typeRef` of `element`.
    pub fn declared_by(&mut self, element: Option<Element<'a>>, operand: Operand<'a>) -> Result<Operand<'a>> {
        let declared = Declared::of(element, self.definitions)?;
        self.conform(operand, &declared)
    }

    /// An entry without a name is the result. With none such, the result is all the entries.
    fn context(&mut self, context: Element<'a>, scope: &Scope<'a>) -> Result<Operand<'a>> {
        let mut inner = scope.clone();
        for entry in context.all("contextEntry") {
            let Some(variable) = entry.child("variable") else { return self.inside(Some(entry), &inner) };
            let operand = self.inside(Some(entry), &inner)?;
            let operand = self.keep(variable.name()?, operand)?;
            let operand = self.declared_by(Some(variable), operand).map_err(|refusal| refusal.at(entry))?;
            inner.push((variable.name()?.to_owned(), operand));
        }
        self.entries(inner.split_off(scope.len()))
    }

    pub fn entries(&mut self, entries: Scope<'a>) -> Result<Operand<'a>> {
        for (position, (name, _)) in entries.iter().enumerate() {
            if entries[..position].iter().any(|(other, _)| other == name) {
                return Err(Refusal::new(format!("a context has two entries named `{name}`")));
            }
            self.learn_field(name);
        }
        Ok(Operand::Context(entries))
    }

    fn invocation(&mut self, invocation: Element<'a>, scope: &Scope<'a>) -> Result<Operand<'a>> {
        let callee = invocation.child("literalExpression").ok_or_else(|| Refusal::new("it names nothing to call"))?;
        let mut arguments = Vec::new();
        for binding in invocation.all("binding") {
            let parameter = binding.child("parameter").ok_or_else(|| binding.refusal("a binding has no parameter"))?;
            let name = Some(parameter.name()?.to_owned());
            arguments.push(Argument { name, value: self.inside(Some(binding), scope)? });
        }
        self.call(&callee.feel()?, arguments, scope)
    }

    /// Writes the knowledge model's logic out, with these arguments.
    pub fn apply(&mut self, model: Element<'a>, arguments: Vec<Argument<Operand<'a>>>) -> Result<Operand<'a>> {
        let name = model.name()?;
        let function = model.child("encapsulatedLogic").ok_or_else(|| model.refusal("it has no logic"))?;
        if let Some(kind) = function.attribute("kind").filter(|kind| !matches!(*kind, "FEEL" | "F")) {
            return Err(Refusal::unsupported(format!("a function in {kind}")).at(function));
        }
        let parameters: Vec<Element> = function.all("formalParameter").collect();
        let names = parameters.iter().map(|parameter| parameter.name()).collect::<Result<Vec<_>>>()?;
        let by_name = arguments.iter().all(|argument| argument.name.is_some());
        let by_position = arguments.iter().all(|argument| argument.name.is_none()) && arguments.len() == names.len();
        let are_known = arguments.iter().flat_map(|argument| &argument.name).all(|name| names.contains(&name.as_str()));
        if !(by_position || (by_name && are_known && !arguments.is_empty())) {
            return Err(Refusal::new(format!("`{name}` takes ({}), but is given others", names.join(", "))));
        }
        let mut scope = self.knowledge(model)?;
        scope.push((name.to_owned(), Operand::Unsupported("recursion".into())));
        for (position, (parameter, name)) in parameters.into_iter().zip(names).enumerate() {
            let named = || arguments.iter().find(|argument| argument.name.as_deref() == Some(name));
            let argument = if by_position { arguments.get(position) } else { named() };
            let operand = self.keep(name, argument.map_or(Term::null().into(), |argument| argument.value.clone()))?;
            scope.push((name.to_owned(), self.declared_by(Some(parameter), operand)?));
        }
        let logic = function.logic().ok_or_else(|| model.refusal("it has no logic"))?;
        self.boxed(logic, &scope)
    }
}
