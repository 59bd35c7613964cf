"""Drives every agent one way. A provider describes its agent; this package waits, retries and remembers.

    part        does                                               a provider gives
    judge       merges evidence into one state, by rank and age    `Evidence` from its signals and screen
    composer    types, checks, submits, takes back its leavings    an `InputBox`, from `box`
    controls    presses a key, and sees its effect or fails        the keys, and what the effect looks like
    follower    reads a transcript as it grows or is replaced      a `Reader` of its records
    receipts    settles what became of each message                how the agent rewrites a text
    arguments   splits a command line, and masks its secrets       its `Flags`
    fallback    withholds what a broken channel was needed for     the capabilities of each channel

`driver` puts them together. A `JudgedDriver` looks at its agent after each signal, on a `pulse`, and a
`TypedDriver` also types to it through a `terminal`. Neither leaves a loop or a timer to its subclass.
"""
