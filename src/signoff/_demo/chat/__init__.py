"""The customer's side of the demo: a chat page, and the script that answers in it."""
