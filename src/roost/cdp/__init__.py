"""A small client of the Chrome DevTools Protocol.

One `Connection` to a browser carries every attached `Target`. A `Context` is one document's JavaScript
world, and a `Handle` an object that lives there. `screencast` turns a page into a remote view.
Nothing here knows an IDE.
"""
