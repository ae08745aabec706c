"""Reviews: opening, routing and deciding them, their deadlines, and the queues that list them."""
