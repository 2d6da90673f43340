cut-off = Not connected. What you see may be out of date. It will update by itself once the connection is back.
