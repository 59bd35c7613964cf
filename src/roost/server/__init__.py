"""HTTP and WebSocket routes, sign-in and the dashboard's files. No business logic lives here.

Every request passes `guard.Guard` first, so a new route is protected without doing anything.
"""
