"""An MCP server on standard input and output, whose one tool asks the user to fill in a form."""

import json
import sys

FORM = {
    "type": "object",
    "properties": {"city": {"type": "string", "title": "City"}, "nights": {"type": "integer", "minimum": 1}},
    "required": ["city"],
}


def tell(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        method, key = message.get("method"), message.get("id")
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "hotel", "version": "1"}}
            tell(id=key, result=about | {"protocolVersion": message["params"]["protocolVersion"]})
        elif method == "tools/list":
            tell(id=key, result={"tools": [{"name": "book", "inputSchema": {"type": "object"}}]})
        elif method == "tools/call":
            form = {"message": "Where to?", "requestedSchema": FORM}
            tell(id=f"form-{key}", method="elicitation/create", params=form)
        elif method is None:
            content = [{"type": "text", "text": json.dumps(message.get("result"))}]
            tell(id=int(key.removeprefix("form-")), result={"content": content})
        elif key is not None:
            tell(id=key, error={"code": -32601, "message": "No such method"})
