// The build copies in the server's own `/widget.js`, which defines the element and exports nothing.
export {};
