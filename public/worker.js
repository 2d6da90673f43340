import start from './wasm/worker.js';

// A failure to start must reach the page as an error event, which a rejected promise does not.
start().catch(reportError);
