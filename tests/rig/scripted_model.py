"""A scripted model server, so that real coding agents run offline (standard library only).

Speaks Anthropic Messages (Claude Code), OpenAI Responses (Codex), OpenAI chat completions
(Pi, OpenCode, VS Code) and Gemini generateContent. The newest user text is the script:
";;" separates model responses (one per tool round trip) and "@@" starts each block:

    @@say TEXT          stream TEXT
    @@slow N [DELAY]    stream N numbered lines, DELAY seconds apart (default 0.3)
    @@hold FILE         stream three such lines, wait until FILE exists, and end with "Released."
    @@think TEXT        stream a thinking block
    @@sh COMMAND        call the agent's shell tool
    @@sudo COMMAND      the same, asking to leave the sandbox (Codex then needs approval)
    @@tool NAME JSON    call any tool (Responses: NAME may be NAMESPACE.NAME)
    @@wait SECONDS      stay silent
    @@error STATUS      answer with that HTTP status
    @@limit SECONDS     answer as the provider does at a plan's usage limit, which ends that much later

    example: @@think hmm @@say Checking. @@sudo touch a ;; @@say Done.

Without a script the reply echoes the prompt.
"""

import json
import os
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.rig import plan_limits

TOOL_VERBS = ("sh", "sudo", "tool")
SHELL_TOOLS = ("run_in_terminal", "run_shell_command", "run_commands")  # VS Code's, Qwen Code's and Cline's
SIDE_REPLY = json.dumps({"title": "Mock title"})
GEMINI_SIDE_REPLY = json.dumps(
    {
        "reasoning": "mock",
        "next_speaker": "user",
        "model_choice": "flash",
        "complexity_reasoning": "mock",
        "complexity_score": 1,
    }
)


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def flatten(body):
    """Any API's conversation as [(kind, text)]; kind is a role, "call" or "result"."""
    out = []
    for item in body.get("messages") or body.get("input") or body.get("contents") or []:
        content = item.get("content") or item.get("parts")
        if item.get("role") == "tool":
            out.append(("result", json.dumps(content)))
            if re.search(r"<user_message>[^<]*@@", str(content)):  # Roo Code's follow-up
                out.append(("user", content))
            continue
        if isinstance(content, str):
            content = [{"text": content}]
        for part in content if "role" in item and content else [item]:
            kind = part.get("type", "")
            if "text" in part:
                out.append((item.get("role", "user"), part["text"]))
            elif kind in ("tool_use", "function_call", "custom_tool_call") or "functionCall" in part:
                out.append(("call", part.get("functionCall", part)["name"]))
            elif kind == "tool_result" or kind.endswith("call_output") or "functionResponse" in part:
                out.append(("result", json.dumps(part)))
        out += [("call", call["function"]["name"]) for call in item.get("tool_calls") or []]
    return out


def images(value):
    """The Base64 of each image in a request, in any API's form."""
    if isinstance(value, list):
        return [data for each in value for data in images(each)]
    if not isinstance(value, dict):
        return []
    if value.get("type") in ("image_url", "input_image"):
        address = value["image_url"]
        return [(address["url"] if isinstance(address, dict) else address).partition(",")[2]]
    if str(value.get("media_type") or value.get("mimeType")).startswith("image/"):
        return [value["data"]]
    return images(list(value.values()))


def is_side_request(body):
    """Titles, routing and the like: requests that are no part of the conversation."""
    if "input" in body:
        return bool(((body.get("text") or {}).get("format") or {}).get("schema"))
    return not body.get("tools")


def plan(body):
    """The next response as [(verb, argument)]."""
    if is_side_request(body):
        return [("say", GEMINI_SIDE_REPLY if "contents" in body else SIDE_REPLY)]
    rounds, previous = 0, None
    for kind, text in reversed(flatten(body)):
        rounds += kind == "result" and previous != "result"
        previous = kind
        if kind != "user" or text.lstrip().startswith(
            ("<system-reminder", "<environment_", "[Image: source:")
        ):
            continue
        if wrapped := re.search(
            r"<(userRequest|user_message|user_input)\b[^>]*>\s*(.*?)\s*</\1>", text, re.S
        ):
            text = wrapped[2]  # as VS Code, Roo Code and Cline wrap it
        if "@@" not in text:
            return [("say", f"echo({len(text)}): {text[:40]}")]
        steps = text[text.index("@@") :].split(";;")
        step = steps[rounds] if rounds < len(steps) else "@@say Finished."
        return [(v, a.strip()) for v, a in re.findall(r"@@(\w+)(.*?)(?=@@|$)", step, re.S)]
    return [("say", "Nothing to do.")]


def chunks(verb, arg):
    """Yield the pieces of a text block at a model-like pace."""
    if verb == "slow":
        count, delay = [*arg.split(), "0.3"][:2]
        for n in range(int(count)):
            for piece in (f"line-{n:02d} ", "of slow text\n"):
                time.sleep(float(delay) / 2)
                yield piece
    elif verb == "hold":
        yield from chunks("slow", "3 0.1")
        while not os.path.exists(arg):
            time.sleep(0.05)
        yield from chunks("say", "Released.")
    else:
        for piece in re.findall(r"\S+\s*", arg):
            time.sleep(0.02)
            yield piece


def tool_call(verb, arg, shell_tool, describes=True):
    """(name, JSON arguments) of a call, given this agent's shell tool and whether it takes a description."""
    if verb == "tool":
        name, _, raw = arg.partition(" ")
        return name, raw
    if shell_tool == "run_in_terminal":
        return shell_tool, json.dumps({"command": arg, "explanation": "Mock", "goal": "Mock", "mode": "sync"})
    if shell_tool == "run_commands":
        return shell_tool, json.dumps({"commands": [arg]})
    if not describes:
        return shell_tool, json.dumps({"command": arg})
    if shell_tool != "exec_command":
        return shell_tool, json.dumps({"command": arg, "description": "Mock command"})
    extra = {"sandbox_permissions": "require_escalated", "justification": "Mock reason"}
    return shell_tool, json.dumps({"cmd": arg, **(extra if verb == "sudo" else {})})


def paced(blocks):
    """The blocks that produce output; waits are slept through in passing."""
    for verb, arg in blocks:
        if verb == "wait":
            time.sleep(float(arg))
        else:
            yield verb, arg


def messages_events(body, blocks):
    usage = {"input_tokens": 120, "output_tokens": 1, "cache_read_input_tokens": 30}
    yield (
        "message_start",
        {
            "message": {
                "id": new_id("msg"),
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": [],
                "stop_reason": None,
                "usage": usage,
            }
        },
    )
    stop = "end_turn"
    for index, (verb, arg) in enumerate(paced(blocks)):
        if verb in TOOL_VERBS:
            name, raw = tool_call(verb, arg, "Bash")
            start = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}
            deltas, stop = [{"type": "input_json_delta", "partial_json": raw}], "tool_use"
        elif verb == "think":
            start = {"type": "thinking", "thinking": "", "signature": ""}
            deltas = [
                {"type": "thinking_delta", "thinking": arg},
                {"type": "signature_delta", "signature": "bW9jaw=="},
            ]
        else:
            start = {"type": "text", "text": ""}
            deltas = ({"type": "text_delta", "text": c} for c in chunks(verb, arg))
        yield "content_block_start", {"index": index, "content_block": start}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 42}}
    yield "message_stop", {}


def responses_events(body, blocks):
    response_id = new_id("resp")
    yield "response.created", {"response": {"id": response_id}}
    for index, (verb, arg) in enumerate(paced(blocks)):
        at = {"output_index": index}
        if verb in TOOL_VERBS:
            name, raw = tool_call(verb, arg, "exec_command")
            namespace, _, name = name.rpartition(".")
            item = {
                "type": "function_call",
                "id": new_id("fc"),
                "call_id": new_id("call"),
                "name": name,
                "arguments": raw,
                "namespace": namespace or None,
            }
        elif verb == "think":
            item = {"type": "reasoning", "id": new_id("rs"), "summary": []}
            yield "response.output_item.added", {**at, "item": item}
            at = {**at, "item_id": item["id"], "summary_index": 0}
            yield "response.reasoning_summary_part.added", at
            yield "response.reasoning_summary_text.delta", {**at, "delta": arg}
            item["summary"] = [{"type": "summary_text", "text": arg}]
        else:
            item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": []}
            yield "response.output_item.added", {**at, "item": item}
            text = ""
            for piece in chunks(verb, arg):
                text += piece
                yield "response.output_text.delta", {**at, "item_id": item["id"], "delta": piece}
            item["content"] = [{"type": "output_text", "text": text}]
        yield "response.output_item.done", {**at, "item": item}
    usage = {"input_tokens": 150, "output_tokens": 42, "total_tokens": 192}
    yield "response.completed", {"response": {"id": response_id, "usage": usage}}


def chat_events(body, blocks):
    base = {
        "id": new_id("chatcmpl"),
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": body["model"],
    }

    def chunk(delta, finish=None, **extra):
        return None, {**base, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **extra}

    tools = {tool["function"]["name"]: tool["function"].get("parameters") for tool in body.get("tools", [])}
    shell_tool = next((name for name in SHELL_TOOLS if name in tools), "bash")
    takes = tools.get(shell_tool) or {}
    describes = takes.get("additionalProperties", True) or "description" in takes["properties"]
    calls = 0
    yield chunk({"role": "assistant"})
    for verb, arg in paced(blocks):
        if verb in TOOL_VERBS:
            name, raw = tool_call(verb, arg, shell_tool, describes)
            yield chunk(
                {
                    "tool_calls": [
                        {
                            "index": calls,
                            "id": new_id("call"),
                            "type": "function",
                            "function": {"name": name, "arguments": raw},
                        }
                    ]
                }
            )
            calls += 1
        elif verb == "think":
            yield chunk({"reasoning_content": arg})
        else:
            yield from (chunk({"content": piece}) for piece in chunks(verb, arg))
    usage = {"prompt_tokens": 150, "completion_tokens": 42, "total_tokens": 192}
    yield chunk({}, "tool_calls" if calls else "stop", usage=usage)
    yield None, "[DONE]"


def gemini_message(part, last=False):
    candidate = {"index": 0, "content": {"role": "model", "parts": [part]}}
    if not last:
        return {"candidates": [candidate]}
    usage = {"promptTokenCount": 150, "candidatesTokenCount": 42, "totalTokenCount": 192}
    return {"candidates": [{**candidate, "finishReason": "STOP"}], "usageMetadata": usage}


def gemini_events(body, blocks):
    for verb, arg in paced(blocks):
        if verb in TOOL_VERBS:
            name, raw = tool_call(verb, arg, "run_shell_command")
            yield None, gemini_message({"functionCall": {"name": name, "args": json.loads(raw)}})
        elif verb == "think":
            yield None, gemini_message({"text": f"**Thinking** {arg}", "thought": True})
        else:
            yield from ((None, gemini_message({"text": piece})) for piece in chunks(verb, arg))
    yield None, gemini_message({"text": ""}, last=True)


STREAMS = {
    "/messages": messages_events,
    "/responses": responses_events,
    "/chat/completions": chat_events,
    "enerateContent": gemini_events,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, str(value))

    def send_json(self, status, payload, headers=()):
        data = json.dumps(payload).encode()
        self.begin(status, headers)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.send_json(404, {"error": {"type": "not_found_error", "message": self.path}})

    def do_POST(self):
        path = self.path.split("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if path.endswith(("/count_tokens", ":countTokens")):
            return self.send_json(200, {"input_tokens": 150, "totalTokens": 150})
        events = next((fn for end, fn in STREAMS.items() if path.endswith(end)), None)
        if events is None:
            return self.do_GET()
        blocks = plan(body)
        self.server.observe({"t": time.time(), "path": path, "body": body, "reply": blocks})
        if blocks and blocks[0][0] == "error":
            error = {"type": "api_error", "message": "mock failure"}
            return self.send_json(int(blocks[0][1]), {"type": "error", "error": error})
        if blocks and blocks[0][0] == "limit":
            return self.send_json(429, *plan_limits.reached(path, int(time.time() + float(blocks[0][1]))))
        if path.endswith(":generateContent"):
            return self.send_json(200, gemini_message({"text": blocks[0][1]}, last=True))
        if events is messages_events and not body.get(
            "stream"
        ):  # Claude Code probes a model this way before switching
            return self.send_json(
                200,
                {
                    "id": new_id("msg"),
                    "type": "message",
                    "role": "assistant",
                    "model": body.get("model"),
                    "content": [{"type": "text", "text": "ok"}],
                    "stop_reason": "end_turn",
                    "usage": {"input_tokens": 1, "output_tokens": 1},
                },
            )
        self.begin(200, plan_limits.in_use(path))
        self.send_header("request-id", new_id("req"))  # Claude Code records it, and ccusage goes by it
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            for name, data in events(body, blocks):
                if name:
                    frame = f"event: {name}\ndata: {json.dumps({'type': name, **data})}"
                else:
                    frame = f"data: {data if isinstance(data, str) else json.dumps(data)}"
                self.wfile.write(f"{frame}\n\n".encode())
        except ConnectionError:
            self.server.observe({"t": time.time(), "path": path, "aborted": True})


def serve(port=0, observe=lambda record: None):
    """Start on 127.0.0.1 in a background thread; `observe` gets one record per request."""
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    server.observe = observe
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
