"""What a scripted model drafts for /team new."""

DRAFT = {
    "name": "grants",
    "about": "Finds grants and writes bids for them.",
    "members": [
        {"name": "scout", "role": "You find open calls, and note each deadline.", "tools": ["web_search"]},
        {"name": "writer", "role": "You write the bid.", "tools": ["read_document", "write_document"]},
        {"name": "editor", "role": "You check the bid against the call.", "tools": ["read_document"]},
    ],
    "kind": "supervisor",
    "reviewer": "Editor",
}
