sign-in-provider = Sign in with your work account
sign-in-token = Use a token instead
sign-out-failed = You are still signed in. Try again.
session-ended = Your session has ended.
session-ended-next = Sign in again to carry on.
