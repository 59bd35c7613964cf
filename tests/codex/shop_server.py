"""An MCP server on stdio whose one tool, `order`, asks the user with a form and gives back the reply."""

import json
import sys

FORM = {
    "type": "object",
    "properties": {
        "size": {"type": "string", "title": "Size", "enum": ["small", "large"]},
        "count": {"type": "integer", "title": "Count", "maximum": 9},
    },
    "required": ["size", "count"],
}


def write(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for message in map(json.loads, sys.stdin):
    match message.get("method"):
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
            write(id=message["id"], result=about | {"protocolVersion": message["params"]["protocolVersion"]})
        case "tools/list":
            write(id=message["id"], result={"tools": [{"name": "order", "inputSchema": {"type": "object"}}]})
        case "tools/call":
            call = message["id"]
            write(
                id="form", method="elicitation/create", params={"message": "Which?", "requestedSchema": FORM}
            )
        case None:
            write(id=call, result={"content": [{"type": "text", "text": json.dumps(message.get("result"))}]})
        case _ if "id" in message:
            write(id=message["id"], error={"code": -32601, "message": "Unknown method"})
