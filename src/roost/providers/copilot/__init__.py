"""Copilot CLI's own record of its conversations. It is driven through ACP, by the preset `copilot-acp`."""
