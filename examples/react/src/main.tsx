import { whatIf } from "lineage-wasm";
import { DecisionLineageView } from "lineage-wasm/react";
import { type ReactElement, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

// The demo needs no token. Your own server does: add `token` and `logKey`.
const server: string = import.meta.env.VITE_LINEAGE ?? "http://127.0.0.1:7644";
const deal = { server, domain: "deals", entity: "Deal", row: "deal_42", as: "customer" };

async function withoutHiring(): Promise<string> {
  const { document, reason } = await whatIf({ ...deal, without: ["e5"] });
  if (!document?.counterfactual) return `No answer: ${reason}`;
  const { state, undecided } = document.counterfactual;
  const caveat = undecided.length > 0 ? " Some checks rest on values that you may not see." : "";
  return (state ? "The deal would stand." : "There would be no deal.") + caveat;
}

function Deal(): ReactElement {
  const [status, setStatus] = useState("checking");
  const [answer, setAnswer] = useState("");
  async function ask(): Promise<void> {
    setAnswer(await withoutHiring().catch(String));
  }
  return (
    <>
      <h1>Your deal ({status})</h1>
      <p>
        <button onClick={ask}>What if nobody had been hired?</button> <output>{answer}</output>
      </p>
      <DecisionLineageView {...deal} onChecking={() => setStatus("checking")} onVerdict={({ verdict }) => setStatus(verdict)} />
    </>
  );
}

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <Deal />
  </StrictMode>,
);
