"""The demo agent. It imports only the standard library and, relatively, itself.

`main` reads keys and Roost's requests, `turns` runs one `scenes` script after another on a `stage`,
and the stage tells all three audiences: the `display`, the bridge and the `conversation` file.
"""
