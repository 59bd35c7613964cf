// Generated from the OpenAPI document by `make types`. Do not edit.

export interface paths {
    sessions: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Sessions
         * @description Active sessions, oldest first; with `all`, history follows.
         */
        get: operations["list_sessions"];
        put?: never;
        /** Start Session */
        post: operations["start_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Session */
        get: operations["get_session"];
        put?: never;
        post?: never;
        /**
         * Delete Session
         * @description Deletes Roost's copy of a session.
         *
         *     The agent's own transcript stays, and so does a worktree that holds work.
         */
        delete: operations["delete_session"];
        options?: never;
        head?: never;
        /** Edit Session */
        patch: operations["edit_session"];
        trace?: never;
    };
    "sessions/{id}/interrupt": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Interrupt Session
         * @description Ends the turn and pauses the queue. An idle session is left as it is.
         */
        post: operations["interrupt_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Stop Session
         * @description Ends the agent's process group.
         */
        post: operations["stop_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume Session
         * @description Starts the agent again if need be, has it finish a turn that was cut short, and resumes its queue.
         */
        post: operations["resume_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/continuation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Continue At Reset
         * @description Plans to resume the session once the usage limit that cut its turn short has ended.
         */
        put: operations["continue_at_reset"];
        post?: never;
        /** Cancel Continuation */
        delete: operations["cancel_continuation"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/fork": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Fork Session
         * @description Starts a new session from a copy of this one's conversation. The original is left as it is.
         */
        post: operations["fork_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/approvals/{approval}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Answer Approval
         * @description Answers an approval. The first answer wins; a later one gets 409 and reaches nothing.
         */
        post: operations["answer_approval"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/screen": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Screen */
        get: operations["get_screen"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "providers/{name}/offers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Offers */
        get: operations["get_offers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    comparisons: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Start Comparison
         * @description Starts several agents on one task, each in its own worktree. It fails only if none starts.
         */
        post: operations["start_comparison"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/take-over": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Preview Take Over
         * @description The process that has a watch-only session open, or 409 if that is not certain.
         */
        get: operations["preview_take_over"];
        put?: never;
        /**
         * Take Over
         * @description Ends the process that has a watch-only session open, and resumes the conversation here.
         *
         *     Unless the session is idle, the request gets 409.
         */
        post: operations["take_over"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "directing/scope": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get Scope */
        post: operations["get_scope"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "directing/sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Start Child
         * @description Starts a session for an agent. 403 if it could do more than its caller; 429 if too deep or too many.
         */
        post: operations["start_child"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "directing/sessions/{id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Instruct Session
         * @description Queues an agent's message. 403 for a command, and for a session that can do more than the caller.
         */
        post: operations["instruct_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "directing/sessions/{id}/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop Child */
        post: operations["stop_child"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/items": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Items
         * @description One page of a transcript, oldest first: the newest, or one by position or around an item's id.
         *
         *     A page is bounded in bytes too.
         */
        get: operations["list_items"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/items/{item}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Item
         * @description The whole of an item that a page gave as a preview.
         */
        get: operations["get_item"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    history: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List History
         * @description The sessions in history, of every machine, most recently active first.
         */
        get: operations["list_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "history/choices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get History Choices */
        get: operations["get_history_choices"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "history/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import Transcript
         * @description Adds a transcript to history, and answers when it is read. Safe to repeat.
         *
         *     Meanwhile `progress` events tell how far that is.
         */
        post: operations["import_transcript"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    search: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Search Items
         * @description The items of all sessions that contain every word of `text`, newest first.
         */
        get: operations["search_items"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "search/sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Search Sessions
         * @description The sessions whose name contains every word of `text`, most recently active first.
         */
        get: operations["search_sessions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export Session */
        get: operations["export_session"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    usage: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Usage
         * @description The tokens used on every machine and their cost, by day, agent, model and project.
         *
         *     `since` is taken back to its quarter of an hour.
         */
        get: operations["get_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "usage/sums": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Usage Sums
         * @description This machine's own figures, for a machine that watches it.
         */
        get: operations["get_usage_sums"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Messages
         * @description The undelivered messages, in order.
         */
        get: operations["list_messages"];
        put?: never;
        /**
         * Send Message
         * @description Queues a message, and answers once it is on disk. A repeat with the same `id` sends nothing twice.
         */
        post: operations["send_message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/messages/{message}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Cancel Message */
        delete: operations["cancel_message"];
        options?: never;
        head?: never;
        /** Edit Message */
        patch: operations["edit_message"];
        trace?: never;
    };
    "sessions/{id}/messages/{message}/withdraw": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Withdraw Message
         * @description Cancels a message, even one that is still on its way here. 409 if the agent may have it.
         */
        post: operations["withdraw_message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/messages/{message}/now": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send Message Now
         * @description Hands a queued message to the agent's own mid-turn queue; the turn goes on.
         */
        post: operations["send_message_now"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/messages/{message}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Retry Message */
        post: operations["retry_message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/queue/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume Queue
         * @description Lets a paused queue go on. An unfinished turn is continued first, unless `skip` is set.
         */
        post: operations["resume_queue"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/attachments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Upload Attachment
         * @description Stores the request's body as a file. Name the result in a message's `attachments`.
         */
        post: operations["upload_attachment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/attachments/image": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Image
         * @description The attached image with this `path`, as a PNG or a JPEG of at most `side` pixels each way.
         */
        get: operations["get_image"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/commands": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Commands
         * @description The agent's commands and skills, the project's own included. A message `/NAME` runs one.
         */
        get: operations["list_commands"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Find Files
         * @description The paths in the session's folder that best match `q`, without those that git ignores.
         */
        get: operations["find_files"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    workspace: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Workspace */
        get: operations["get_workspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Edit Workspace */
        patch: operations["edit_workspace"];
        trace?: never;
    };
    "sessions/{id}/marks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Marks */
        get: operations["get_marks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Edit Marks */
        patch: operations["edit_marks"];
        trace?: never;
    };
    inbox: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Inbox */
        get: operations["get_inbox"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    providers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Providers */
        get: operations["list_providers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    folders: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Folders */
        get: operations["list_folders"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    digest: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Digest
         * @description What finished, failed and waits, on every machine. Empty if nothing happened.
         */
        get: operations["get_digest"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "digest/seen": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Dismiss Digest */
        post: operations["dismiss_digest"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    runtimes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Runtimes */
        get: operations["list_runtimes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "runtimes/prune": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Prune Runtimes
         * @description Removes what dead runtimes left, and names them. It ends no process.
         */
        post: operations["prune_runtimes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "runtimes/{id}/recover": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recover Runtime
         * @description Takes up a live runtime as the same chat, even one that the database has lost.
         */
        post: operations["recover_runtime"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "runtimes/{id}/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Stop Runtime
         * @description Ends the holder and all under it, even if it does not answer.
         */
        post: operations["stop_runtime"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    machines: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Machines
         * @description This machine, then those that it watches.
         */
        get: operations["list_machines"];
        put?: never;
        /**
         * Add Machine
         * @description Watches a machine over SSH, starting its daemon if needed. Nothing is kept unless it answers.
         */
        post: operations["add_machine"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "machines/{machine}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Machine
         * @description Stops watching a machine and forgets its replica; its agents go on.
         *
         *     Without `force`, it is refused while messages wait for that machine.
         */
        delete: operations["remove_machine"];
        options?: never;
        head?: never;
        /** Rename Machine */
        patch: operations["rename_machine"];
        trace?: never;
    };
    "machines/{machine}/reconnect": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reconnect Machine
         * @description Tries a machine's link now, with a new budget, and answers with the outcome of that try.
         */
        post: operations["reconnect_machine"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    fleet: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Join Fleet
         * @description Joins this machine to a NATS fleet. Nothing is kept unless the server admits it.
         */
        post: operations["join_fleet"];
        /**
         * Leave Fleet
         * @description Takes this machine out of its fleet, and forgets the fleet's other machines.
         */
        delete: operations["leave_fleet"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/changes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Changes
         * @description The git diff of its checkout, new files included. With `path`, only that file, and more of it.
         *
         *     Without `fresh_overlaps` it answers sooner, with the overlaps that were found when a turn last ended.
         */
        get: operations["get_changes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/changes/text": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Changed Text
         * @description A whole file, before or after the changes.
         */
        get: operations["get_changed_text"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/changes/image": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Changed Image
         * @description An image before or after the changes, encoded anew as PNG or JPEG. `version` only defeats caches.
         */
        get: operations["get_changed_image"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/changes/viewed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Mark Viewed
         * @description Marks one `version` of a file as viewed or not, so the mark clears when the file changes again.
         */
        post: operations["mark_viewed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/turns": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Turns
         * @description The turns whose changes can be shown, oldest first.
         */
        get: operations["list_turns"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/comments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Comments
         * @description The comments that have not been sent.
         */
        get: operations["list_comments"];
        put?: never;
        /** Add Comment */
        post: operations["add_comment"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/comments/send": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send Comments
         * @description Queues the comments as one message. No comment is ever sent twice.
         */
        post: operations["send_comments"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/comments/{comment}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete Comment */
        delete: operations["delete_comment"];
        options?: never;
        head?: never;
        /** Edit Comment */
        patch: operations["edit_comment"];
        trace?: never;
    };
    "sessions/{id}/worktree": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Session Worktree
         * @description Moves the session's worktree to the trash.
         *
         *     Refused while it holds uncommitted, untracked or unmerged work, or is in use.
         */
        delete: operations["remove_session_worktree"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/discard": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Discard Session
         * @description Stops the session, and moves its worktree to the trash with all its work.
         */
        post: operations["discard_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/worktree/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restore Session Worktree
         * @description Brings the session's worktree back, if that is in the trash.
         */
        post: operations["restore_session_worktree"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Worktree Start
         * @description The branches and the set-up commands for a new worktree of the repository around `cwd`.
         */
        get: operations["get_worktree_start"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/progress/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Setup Progress
         * @description What the set-up has printed, for the launch that was given this id as its `progress`.
         */
        get: operations["get_setup_progress"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    worktrees: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Worktrees */
        get: operations["list_worktrees"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/trash": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Trash
         * @description The removed worktrees that can still be restored, newest first.
         */
        get: operations["list_trash"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/trash/empty": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Empty Trash
         * @description Erases the named worktrees in the trash for good, or all of them.
         */
        post: operations["empty_trash"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/trash/{name}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restore Worktree
         * @description Brings a worktree back from the trash, by its name, its path or its session, even a deleted one.
         */
        post: operations["restore_worktree"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "worktrees/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Worktree
         * @description Moves a worktree to the trash, by its name, its path or its session.
         *
         *     Refused while it holds uncommitted, untracked or unmerged work, or is in use.
         */
        delete: operations["remove_worktree"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/standing": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Standing
         * @description What there is to commit, merge or push.
         */
        get: operations["get_standing"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Commit
         * @description Commits the session's work. Check the `result`: a hook that refuses is no error of the request.
         */
        post: operations["commit"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/merge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Merge
         * @description Merges its worktree's commits into the branch that it began from. Check the `result`.
         */
        post: operations["merge"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/push": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Push
         * @description Pushes its branch, never by force, and opens a pull request if `gh` can. Check the `result`.
         */
        post: operations["push"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    notifications: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Channels */
        get: operations["get_channels"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "notifications/webhook/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Test Webhook
         * @description Sends a test notification to the webhook, and answers once the receiver has.
         */
        post: operations["test_webhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "notifications/push/key": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Push Key */
        get: operations["get_push_key"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "notifications/push": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Subscribe To Push */
        post: operations["subscribe_to_push"];
        /** Unsubscribe From Push */
        delete: operations["unsubscribe_from_push"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "notifications/push/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Test Push */
        post: operations["test_push"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/taps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Tap Button
         * @description Answers the very approval that a notification showed. Any later tap gets 409, and reaches nothing.
         */
        post: operations["tap_button"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    login: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Login
         * @description Exchanges the token, or a pairing code, for this device's cookie.
         */
        post: operations["login"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    ways: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Ways
         * @description The ways by which a phone could reach this machine, and the chosen one. It opens nothing.
         */
        get: operations["list_ways"];
        put?: never;
        /**
         * Choose Way
         * @description Opens a way in and closes the earlier one, then answers. If it does not open, nothing changes.
         */
        post: operations["choose_way"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    pairings: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pair
         * @description Makes a link that signs in one device, once.
         */
        post: operations["pair"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    devices: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Devices */
        get: operations["list_devices"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "devices/{device}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Revoke Device
         * @description Signs a device out: its cookie stops working, and its open sockets close.
         */
        delete: operations["revoke_device"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    doctor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Run Doctor
         * @description Checks the daemon's set-up and each installed agent.
         *
         *     Agents are asked for their version in the given environment, or else the login shell's.
         */
        post: operations["run_doctor"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "doctor/recovery": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Dismiss Recovery
         * @description Ends the notice that the database was rebuilt, in every dashboard and in `roost doctor`.
         */
        delete: operations["dismiss_recovery"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "providers/problems": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Provider Problems
         * @description The provider files and plug-ins that did not load.
         */
        get: operations["list_provider_problems"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    ides: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Ides
         * @description The IDEs that are connected, and those that were added.
         */
        get: operations["list_ides"];
        put?: never;
        /**
         * Add Ide
         * @description Watches the IDE with this debug port, now and whenever it runs again.
         */
        post: operations["add_ide"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "ides/{address}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Ide
         * @description Forgets an address that was added. The IDE keeps running.
         */
        delete: operations["remove_ide"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "ides/apps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Ide Apps */
        get: operations["list_ide_apps"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "ides/launch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Launch Ide
         * @description Starts an IDE with a debug port on loopback. One that runs without a port is left alone: 409.
         */
        post: operations["launch_ide"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "sessions/{id}/chats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Past Chats
         * @description The history that the session's window keeps, newest first.
         */
        get: operations["list_past_chats"];
        put?: never;
        /**
         * Open Chat
         * @description Opens a past chat or a new one in the background of that window, and gives its session.
         */
        post: operations["open_chat"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Alias
         * @description An earlier session whose conversation another has taken over. Its id and name lead to that one.
         */
        Alias: {
            /** Id */
            id: string;
            /**
             * Name
             * @default
             */
            name: string;
        };
        /**
         * Approval
         * @description A decision that an agent waits for: on a tool, a question, a plan, a dialog or a form.
         */
        Approval: {
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "tool" | "question" | "plan" | "dialog" | "form";
            /** Title */
            title: string;
            /** Choices */
            choices: components["schemas"]["Choice"][];
            /**
             * Text
             * @default
             */
            text: string;
            /**
             * Description
             * @default
             */
            description: string;
            /** Diff */
            diff: string | null;
            /** Questions */
            questions: components["schemas"]["Question"][];
            /** Call */
            call: string | null;
            /**
             * Takes Reason
             * @default false
             */
            takes_reason: boolean;
            /**
             * At
             * @default 0
             */
            at: number;
            sentences?: {
                title?: components["schemas"]["Sentence"];
                description?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Attachment
         * @description A file that was uploaded to go with a message.
         */
        Attachment: {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Size */
            size: number;
            /**
             * Media Type
             * @default
             */
            media_type: string;
        };
        /**
         * Attention
         * @description An entry of the inbox: one reason why a session needs a person.
         */
        Attention: {
            /** Session */
            session: string;
            /**
             * Reason
             * @enum {string}
             */
            reason: "approval" | "error" | "interrupted" | "disconnected" | "stalled_queue" | "completed" | "long_running";
            /** Since */
            since: number;
            /**
             * Text
             * @default
             */
            text: string;
            /** Approval */
            approval: string | null;
            /** Group */
            group: string | null;
            /**
             * Others
             * @default []
             */
            others: string[];
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * BackgroundTask
         * @description Work that goes on beside the conversation: a subagent, or a command such as a development server.
         */
        BackgroundTask: {
            /** Id */
            id: string;
            /** Text */
            text: string;
            /** Call */
            call: string | null;
            /**
             * Kind
             * @default command
             * @enum {string}
             */
            kind: "command" | "subagent";
            /**
             * State
             * @default running
             * @enum {string}
             */
            state: "running" | "completed" | "failed" | "stopped" | "ended";
        };
        /**
         * Buttons
         * @description The Allow and Deny buttons of a notification.
         */
        Buttons: {
            /** Seal */
            seal: string;
            /** Choices */
            choices: components["schemas"]["Choice"][];
            /** Signed Out */
            signed_out: string;
            /** Unconfirmed */
            unconfirmed: string;
            sentences?: {
                signed_out?: components["schemas"]["Sentence"];
                unconfirmed?: components["schemas"]["Sentence"];
            };
        };
        /**
         * CaughtUp
         * @description The follower has everything up to `seq`. Sent after each connect, and in answer to the text `ping`.
         */
        CaughtUp: {
            /** Seq */
            seq: number;
            /** Now */
            now: number;
            /**
             * Type
             * @default caught_up
             * @constant
             */
            type: "caught_up";
        };
        /** Choice */
        Choice: {
            /** Id */
            id: string;
            /** Label */
            label: string;
            /**
             * Effect
             * @enum {string}
             */
            effect: "allow" | "allow_always" | "deny";
            sentences?: {
                label?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Context
         * @description How full the model's context window is, in tokens.
         */
        Context: {
            /** Used */
            used: number;
            /** Limit */
            limit: number | null;
        };
        /**
         * Continuation
         * @description A plan to resume a session later, and to have its agent finish the turn that was cut short.
         */
        Continuation: {
            /** At */
            at: number;
            /**
             * Asked
             * @default false
             */
            asked: boolean;
        };
        /**
         * DigestSeen
         * @description The user has looked at some of the digest, perhaps on another device: fetch it again.
         */
        DigestSeen: {
            /**
             * Type
             * @default digest
             * @constant
             */
            type: "digest";
        };
        /**
         * Failure
         * @description Why the last turn, or the program, failed. A usage limit or a login hits every session of an agent.
         */
        Failure: {
            /** Text */
            text: string;
            /**
             * Kind
             * @default other
             * @enum {string}
             */
            kind: "usage_limit" | "login" | "server" | "other";
            /**
             * At
             * @default 0
             */
            at: number;
            /** Resets At */
            resets_at: number | null;
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Hold
         * @description Why queued messages wait. A `stalled` queue will not move until a person acts.
         */
        Hold: {
            /** Text */
            text: string;
            /**
             * Stalled
             * @default false
             */
            stalled: boolean;
            /**
             * Since
             * @default 0
             */
            since: number;
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /** InboxChanged */
        InboxChanged: {
            /** Inbox */
            inbox: components["schemas"]["Attention"][];
            /**
             * Type
             * @default inbox
             * @constant
             */
            type: "inbox";
        };
        /**
         * Item
         * @description One entry of a transcript: a message, a thought, a tool call, a command's output or a notice.
         *
         *     A tool item's `text` is its result; a command's output is a `terminal` item that names the `call`.
         */
        Item: {
            /** Id */
            id: string;
            /** At */
            at: number;
            /**
             * Kind
             * @enum {string}
             */
            kind: "user" | "assistant" | "tool" | "thinking" | "terminal" | "notice";
            /**
             * Text
             * @default
             */
            text: string;
            tool: components["schemas"]["Tool"] | null;
            /** Call */
            call: string | null;
            /** Parent */
            parent: string | null;
            /**
             * Is Error
             * @default false
             */
            is_error: boolean;
            /**
             * Position
             * @default 0
             */
            position: number;
            /**
             * Truncated
             * @default false
             */
            truncated: boolean;
            /** Undoes */
            undoes: string | null;
            /**
             * Undone
             * @default false
             */
            undone: boolean;
            /** Attachments */
            attachments: components["schemas"]["Attachment-Output"][];
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * ItemChanged
         * @description A new or changed item, as a preview. It ends the tail with its own id.
         *
         *     `replaces` names a tail or a stored item whose place it takes, and which a follower drops.
         */
        ItemChanged: {
            /** Session */
            session: string;
            item: components["schemas"]["Item"];
            /**
             * Replaces
             * @default null
             */
            replaces: string | null;
            /**
             * Type
             * @default item
             * @constant
             */
            type: "item";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * LinkMeasured
         * @description A machine's latency and replica lag, in seconds.
         */
        LinkMeasured: {
            /** Machine */
            machine: string;
            /** Latency */
            latency: number | null;
            /** Lag */
            lag: number | null;
            /**
             * Type
             * @default link
             * @constant
             */
            type: "link";
        };
        /**
         * Machine
         * @description This machine or one that it watches, and the state of the link to it.
         */
        Machine: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /**
             * Version
             * @default
             */
            version: string;
            /**
             * Home
             * @default
             */
            home: string;
            /**
             * State
             * @default online
             * @enum {string}
             */
            state: "online" | "connecting" | "offline";
            /**
             * Link
             * @default local
             * @enum {string}
             */
            link: "local" | "ssh" | "nats";
            /**
             * Address
             * @default
             */
            address: string;
            /**
             * Since
             * @default 0
             */
            since: number;
            /** Problem */
            problem: string | null;
            /**
             * Lagging
             * @default false
             */
            lagging: boolean;
            /** Latency */
            latency: number | null;
            /** Lag */
            lag: number | null;
            fleet: components["schemas"]["Membership"] | null;
            sentences?: {
                problem?: components["schemas"]["Sentence"];
            };
        };
        /** MachineChanged */
        MachineChanged: {
            machine: components["schemas"]["Machine"];
            /**
             * Type
             * @default machine
             * @constant
             */
            type: "machine";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /** MachineRemoved */
        MachineRemoved: {
            /** Machine */
            machine: string;
            /**
             * Type
             * @default machine_removed
             * @constant
             */
            type: "machine_removed";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * Marks
         * @description What the user noted on one session.
         */
        Marks: {
            /** Session */
            session: string;
            /**
             * Hidden
             * @default false
             */
            hidden: boolean;
            /**
             * Muted
             * @default false
             */
            muted: boolean;
            /**
             * Read At
             * @default 0
             */
            read_at: number;
            /**
             * Draft
             * @default
             */
            draft: string;
            /**
             * Draft Version
             * @default 0
             */
            draft_version: number;
        };
        /** MarksChanged */
        MarksChanged: {
            marks: components["schemas"]["Marks"];
            /**
             * Type
             * @default marks
             * @constant
             */
            type: "marks";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * Membership
         * @description This machine's place in a NATS fleet.
         */
        Membership: {
            /** Url */
            url: string;
            /** Name */
            name: string;
            /**
             * Connected
             * @default false
             */
            connected: boolean;
            /**
             * Watching
             * @default false
             */
            watching: boolean;
            /** Problem */
            problem: string | null;
            sentences?: {
                problem?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Message
         * @description A message in a session's queue, and how far it has got towards the agent.
         */
        Message: {
            /** Id */
            id: string;
            /** Session */
            session: string;
            /** Text */
            text: string;
            /**
             * Status
             * @default queued
             * @enum {string}
             */
            status: "queued" | "sending" | "accepted" | "delivered" | "unconfirmed" | "failed" | "cancelled";
            /**
             * Position
             * @default 0
             */
            position: number;
            /**
             * Now
             * @default false
             */
            now: boolean;
            /**
             * Is Command
             * @default false
             */
            is_command: boolean;
            /** Attachments */
            attachments: components["schemas"]["Attachment-Output"][];
            /**
             * Inlines Images
             * @default false
             */
            inlines_images: boolean;
            /** Instead Of */
            instead_of: string | null;
            /** At */
            at: number | null;
            /**
             * Continues
             * @default false
             */
            continues: boolean;
            /**
             * Held
             * @default false
             */
            held: boolean;
            /** Editing Until */
            editing_until: number | null;
            /** Problem */
            problem: string | null;
            /** Item */
            item: string | null;
            /**
             * Created At
             * @default 0
             */
            created_at: number;
            /** Sent At */
            sent_at: number | null;
            sentences?: {
                problem?: components["schemas"]["Sentence"];
            };
        };
        /** MessageChanged */
        MessageChanged: {
            message: components["schemas"]["Message"];
            /**
             * Type
             * @default message
             * @constant
             */
            type: "message";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * Notification
         * @description What a person is told of one event, on every channel.
         */
        Notification: {
            /** Id */
            id: string;
            /** Title */
            title: string;
            /** Text */
            text: string;
            /**
             * Session
             * @default null
             */
            session: string | null;
            /**
             * Reason
             * @default null
             */
            reason: ("approval" | "error" | "interrupted" | "disconnected" | "stalled_queue" | "completed" | "long_running") | null;
            /**
             * Others
             * @default 0
             */
            others: number;
            /**
             * Machine
             * @default null
             */
            machine: string | null;
            /** @default null */
            buttons: components["schemas"]["Buttons"] | null;
            sentences?: {
                title?: components["schemas"]["Sentence"];
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Notified
         * @description A notification, sent once to those who follow at that moment.
         */
        Notified: {
            notification: components["schemas"]["Notification"];
            /**
             * Type
             * @default notification
             * @constant
             */
            type: "notification";
        };
        /** Option */
        Option: {
            /** Label */
            label: string;
            /**
             * Description
             * @default
             */
            description: string;
        };
        /**
         * Overlap
         * @description Files that another session has changed too.
         */
        Overlap: {
            /** Session */
            session: string;
            /** Paths */
            paths: string[];
            /** Conflict */
            conflict: boolean | null;
            /**
             * Same Checkout
             * @default false
             */
            same_checkout: boolean;
        };
        /**
         * PlanLimit
         * @description One of a subscription's usage windows, as its agent reports it.
         */
        PlanLimit: {
            /** Minutes */
            minutes: number;
            /** Used Percent */
            used_percent: number;
            /** Resets At */
            resets_at: number | null;
        };
        /**
         * Preset
         * @description A saved way to start an agent.
         */
        Preset: {
            /** Name */
            name: string;
            /** Provider */
            provider: string;
            /** Cwd */
            cwd: string;
            /** Args */
            args: string[];
            /**
             * Worktree
             * @default false
             */
            worktree: boolean;
            /**
             * Setup
             * @default
             */
            setup: string;
            /**
             * Machine
             * @default null
             */
            machine: string | null;
            /**
             * Model
             * @default null
             */
            model: string | null;
            /**
             * Mode
             * @default null
             */
            mode: string | null;
        };
        /**
         * Progress
         * @description How far a background job is; it is over when `done` reaches `total`.
         */
        Progress: {
            /** Job */
            job: string;
            /** Label */
            label: string;
            /** Done */
            done: number;
            /** Total */
            total: number;
            /**
             * Type
             * @default progress
             * @constant
             */
            type: "progress";
            sentences?: {
                label?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Question
         * @description One question of an approval, or one field of a form.
         */
        Question: {
            /** Text */
            text: string;
            /** Options */
            options: components["schemas"]["Option"][];
            /**
             * Header
             * @default
             */
            header: string;
            /**
             * Multiple
             * @default false
             */
            multiple: boolean;
            /**
             * Free Text
             * @default true
             */
            free_text: boolean;
            /**
             * Optional
             * @default false
             */
            optional: boolean;
            /**
             * Takes
             * @default text
             * @enum {string}
             */
            takes: "text" | "integer" | "number";
            /** Default */
            default: string[];
        };
        /**
         * Recovery
         * @description A notice that Roost has replaced a database that was damaged or lost.
         */
        Recovery: {
            /** At */
            at: number;
            /** Text */
            text: string;
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Session
         * @description A conversation with an agent: where it runs, its state, its queue and what it can do.
         */
        Session: {
            /** Id */
            id: string;
            /** Provider */
            provider: string;
            /** Machine */
            machine: string;
            /** Cwd */
            cwd: string;
            /**
             * Kind
             * @default cli
             * @enum {string}
             */
            kind: "cli" | "ide" | "extension" | "headless";
            /**
             * Name
             * @default
             */
            name: string;
            /**
             * Named
             * @default false
             */
            named: boolean;
            /**
             * Title
             * @default
             */
            title: string;
            /** Aliases */
            aliases: components["schemas"]["Alias"][];
            /** Args */
            args: string[];
            /** Program */
            program: string | null;
            /** Home Variables */
            home_variables: {
                [key: string]: string | null;
            };
            /** Branch */
            branch: string | null;
            /** Worktree */
            worktree: string | null;
            /** Compared */
            compared: string[];
            /** Parent */
            parent: string | null;
            /**
             * Depth
             * @default 0
             */
            depth: number;
            /** Overlaps */
            overlaps: components["schemas"]["Overlap"][];
            /**
             * Review Revision
             * @default 0
             */
            review_revision: number;
            /** Native Id */
            native_id: string | null;
            /** Transcript Path */
            transcript_path: string | null;
            /** Forked From */
            forked_from: string | null;
            /** Pid */
            pid: number | null;
            /** Capabilities */
            capabilities: ("send" | "send_now" | "approve" | "interrupt" | "models" | "modes" | "resume" | "fork" | "terminal" | "screen" | "remote_view" | "chats" | "stop" | "commands" | "images" | "context" | "todos" | "dialogs" | "rewind" | "fork_at")[];
            /**
             * External
             * @default false
             */
            external: boolean;
            /**
             * Archived
             * @default false
             */
            archived: boolean;
            /**
             * State
             * @default starting
             * @enum {string}
             */
            state: "starting" | "idle" | "working" | "blocked" | "unknown" | "disconnected" | "ended";
            /**
             * State Since
             * @default 0
             */
            state_since: number;
            /**
             * State Source
             * @default
             */
            state_source: string;
            /** Label */
            label: string | null;
            /** Limitation */
            limitation: string | null;
            /** End Reason */
            end_reason: ("exited" | "stopped" | "lost") | null;
            /** Exit Code */
            exit_code: number | null;
            /** Approvals */
            approvals: components["schemas"]["Approval"][];
            /**
             * Has Asked
             * @default false
             */
            has_asked: boolean;
            /** Background */
            background: components["schemas"]["BackgroundTask"][];
            /** Finished */
            finished: components["schemas"]["BackgroundTask"][];
            /** Todos */
            todos: components["schemas"]["Todo"][];
            failure: components["schemas"]["Failure"] | null;
            /**
             * Queue Length
             * @default 0
             */
            queue_length: number;
            /**
             * Sending
             * @default false
             */
            sending: boolean;
            /** Paused */
            paused: string | null;
            hold: components["schemas"]["Hold"] | null;
            /** Due At */
            due_at: number | null;
            /**
             * Unfinished
             * @default false
             */
            unfinished: boolean;
            continuation: components["schemas"]["Continuation"] | null;
            /**
             * Tries
             * @default 0
             */
            tries: number;
            /**
             * Out Of Tries
             * @default false
             */
            out_of_tries: boolean;
            /** Auto Continue */
            auto_continue: boolean | null;
            /** Model */
            model: string | null;
            /** Models */
            models: components["schemas"]["Setting"][];
            /** Mode */
            mode: string | null;
            /** Modes */
            modes: components["schemas"]["Setting"][];
            /** Pending Model */
            pending_model: string | null;
            /** Pending Mode */
            pending_mode: string | null;
            /** Command Prefixes */
            command_prefixes: string[];
            usage: components["schemas"]["Usage"] | null;
            context: components["schemas"]["Context"] | null;
            /** Limits */
            limits: components["schemas"]["PlanLimit"][];
            /**
             * Last Line
             * @default
             */
            last_line: string;
            /**
             * Skipped Records
             * @default 0
             */
            skipped_records: number;
            tally: components["schemas"]["Tally"];
            /**
             * Created At
             * @default 0
             */
            created_at: number;
            /**
             * Active At
             * @default 0
             */
            active_at: number;
            /** Turn Started At */
            turn_started_at: number | null;
            /** Completed At */
            completed_at: number | null;
            sentences?: {
                label?: components["schemas"]["Sentence"];
                limitation?: components["schemas"]["Sentence"];
                paused?: components["schemas"]["Sentence"];
            };
        };
        /** SessionChanged */
        SessionChanged: {
            session: components["schemas"]["Session"];
            /**
             * Type
             * @default session
             * @constant
             */
            type: "session";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /** SessionRemoved */
        SessionRemoved: {
            /** Session */
            session: string;
            /**
             * Type
             * @default session_removed
             * @constant
             */
            type: "session_removed";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * Setting
         * @description A model or a mode that a session can switch to.
         */
        Setting: {
            /** Id */
            id: string;
            /** Label */
            label: string;
            sentences?: {
                label?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Settings
         * @description The user's preferences, which all their devices share.
         */
        Settings: {
            /**
             * Long Running Minutes
             * @default 10
             */
            long_running_minutes: number;
            /**
             * Show Activity
             * @default true
             */
            show_activity: boolean;
            /**
             * Sound
             * @default false
             */
            sound: boolean;
            /**
             * Webhook Url
             * @default
             */
            webhook_url: string;
            /**
             * Retention Days
             * @default 0
             */
            retention_days: number;
            /**
             * Auto Continue
             * @default false
             */
            auto_continue: boolean;
            /**
             * Keep Awake
             * @default true
             */
            keep_awake: boolean;
        };
        /**
         * Snapshot
         * @description The whole state, which replaces all that a follower knows. History and transcripts come in pages.
         *
         *     To follow on after a drop, connect with the cursor `MACHINE:EPOCH:SEQ`.
         */
        Snapshot: {
            /** Machine */
            machine: string;
            /** Epoch */
            epoch: string;
            /** Machines */
            machines: components["schemas"]["Machine"][];
            /** Sessions */
            sessions: components["schemas"]["Session"][];
            /** Messages */
            messages: components["schemas"]["Message"][];
            workspace: components["schemas"]["Workspace"];
            /** Marks */
            marks: components["schemas"]["Marks"][];
            /**
             * Type
             * @default snapshot
             * @constant
             */
            type: "snapshot";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * StorageChanged
         * @description Whether the daemon can store what happens. On a connect it is sent only if it has something to say.
         */
        StorageChanged: {
            /**
             * Failure
             * @default null
             */
            failure: string | null;
            /**
             * Is Lossy
             * @default false
             */
            is_lossy: boolean;
            /** @default null */
            recovery: components["schemas"]["Recovery"] | null;
            /**
             * Type
             * @default storage
             * @constant
             */
            type: "storage";
            sentences?: {
                failure?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Tail
         * @description Text that is still being generated. With `append` it adds to the tail of that id, else it sets it.
         */
        Tail: {
            /** Session */
            session: string;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "assistant" | "thinking" | "terminal";
            /** Text */
            text: string;
            /**
             * Append
             * @default false
             */
            append: boolean;
            /**
             * Parent
             * @default null
             */
            parent: string | null;
            /**
             * Type
             * @default tail
             * @constant
             */
            type: "tail";
        };
        /** TailDropped */
        TailDropped: {
            /** Session */
            session: string;
            /** Id */
            id: string;
            /**
             * Type
             * @default tail_dropped
             * @constant
             */
            type: "tail_dropped";
        };
        /**
         * Tally
         * @description How a session's turns have ended so far. A crash or a lost runtime counts as a failure.
         */
        Tally: {
            /**
             * Completed
             * @default 0
             */
            completed: number;
            /**
             * Failed
             * @default 0
             */
            failed: number;
            /**
             * At
             * @default 0
             */
            at: number;
            failure: components["schemas"]["Failure"] | null;
            /**
             * Continued
             * @default false
             */
            continued: boolean;
        };
        /**
         * Todo
         * @description One entry of an agent's own to-do list.
         */
        Todo: {
            /** Text */
            text: string;
            /**
             * Status
             * @default pending
             * @enum {string}
             */
            status: "pending" | "in_progress" | "completed" | "cancelled";
        };
        /**
         * Tool
         * @description A call of a tool: what was asked, and how it has gone.
         */
        Tool: {
            /** Name */
            name: string;
            /** Input */
            input: {
                [key: string]: unknown;
            };
            /**
             * Status
             * @default running
             * @enum {string}
             */
            status: "running" | "completed" | "failed" | "denied" | "interrupted" | "unknown";
            /**
             * Summary
             * @default
             */
            summary: string;
            /** Diff */
            diff: string | null;
        };
        /**
         * TranscriptChanged
         * @description A session's transcript changed by too much to send: fetch its items again.
         */
        TranscriptChanged: {
            /** Session */
            session: string;
            /**
             * Moved To
             * @default null
             */
            moved_to: string | null;
            /**
             * Type
             * @default transcript
             * @constant
             */
            type: "transcript";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /** Usage */
        Usage: {
            /**
             * Input Tokens
             * @default 0
             */
            input_tokens: number;
            /**
             * Output Tokens
             * @default 0
             */
            output_tokens: number;
            /**
             * Cached Tokens
             * @default 0
             */
            cached_tokens: number;
        };
        /**
         * Workspace
         * @description The order of the tabs, the split view, the presets and the settings.
         */
        Workspace: {
            /** Order */
            order: string[];
            /** Split */
            split: string[];
            /** Presets */
            presets: components["schemas"]["Preset-Output"][];
            settings: components["schemas"]["Settings"];
        };
        /** WorkspaceChanged */
        WorkspaceChanged: {
            workspace: components["schemas"]["Workspace"];
            /**
             * Type
             * @default workspace
             * @constant
             */
            type: "workspace";
            /**
             * Seq
             * @default 0
             */
            seq: number;
        };
        /**
         * Answer
         * @description The answer to an approval: a choice's id, or one list of answers for each question.
         */
        Answer: {
            /** Choice */
            choice?: string | null;
            /** Answers */
            answers?: string[][] | null;
            /**
             * Reason
             * @default
             */
            reason?: string;
        };
        /**
         * Attachment
         * @description A file that was uploaded to go with a message.
         */
        "Attachment-Input": {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Size */
            size: number;
            /**
             * Media Type
             * @default
             */
            media_type?: string;
        };
        /**
         * Attachment
         * @description A file that was uploaded to go with a message.
         */
        "Attachment-Output": {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Size */
            size: number;
            /**
             * Media Type
             * @default
             */
            media_type: string;
        };
        /**
         * Caller
         * @description The agent behind a request, as `roost mcp` has found it.
         */
        Caller: {
            /** Folder */
            folder: string;
            /** Session */
            session?: string | null;
            /**
             * Access
             * @default ask
             */
            access?: ("ask" | "edit" | "sandbox" | "auto" | "full") | null;
            /** Started */
            started?: string[];
        };
        /**
         * ChangedFile
         * @description One file's part of a session's changes.
         */
        ChangedFile: {
            /** Path */
            path: string;
            /**
             * Status
             * @enum {string}
             */
            status: "added" | "modified" | "deleted" | "renamed";
            /** Old Path */
            old_path: string | null;
            /**
             * Added
             * @default 0
             */
            added: number;
            /**
             * Removed
             * @default 0
             */
            removed: number;
            /**
             * Binary
             * @default false
             */
            binary: boolean;
            /** Mode */
            mode: string | null;
            /**
             * Diff
             * @default
             */
            diff: string;
            /**
             * Truncated
             * @default false
             */
            truncated: boolean;
            /**
             * Version
             * @default
             */
            version: string;
            /**
             * Viewed
             * @default false
             */
            viewed: boolean;
        };
        /**
         * Changes
         * @description The diff of a session's checkout, in all or for one turn.
         */
        Changes: {
            /** Repository */
            repository: string | null;
            /** Base */
            base: string | null;
            /** Branched From */
            branched_from: string | null;
            /** Files */
            files: components["schemas"]["ChangedFile"][];
            /**
             * More Files
             * @default false
             */
            more_files: boolean;
            turn: components["schemas"]["Turn"] | null;
            /** Overlaps */
            overlaps: components["schemas"]["Overlap"][];
            /** Skipped Filters */
            skipped_filters: string[];
        };
        /**
         * Channels
         * @description How notifications fare: by push to this device, and by the webhook.
         */
        Channels: {
            /** Push */
            push: boolean;
            /** Push Problem */
            push_problem: string | null;
            /** Webhook Problem */
            webhook_problem: string | null;
            sentences?: {
                push_problem?: components["schemas"]["Sentence"];
                webhook_problem?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Check
         * @description One finding of `roost doctor`.
         */
        Check: {
            /** Subject */
            subject: string;
            /**
             * Status
             * @enum {string}
             */
            status: "ok" | "note" | "warning" | "problem";
            /** Text */
            text: string;
            /**
             * Cure
             * @default
             */
            cure: string;
            sentences?: {
                text?: components["schemas"]["Sentence"];
                cure?: components["schemas"]["Sentence"];
            };
        };
        /** Checkup */
        Checkup: {
            /** Version */
            version: string;
            /** Checks */
            checks: components["schemas"]["Check"][];
        };
        /**
         * Command
         * @description A command or a skill of an agent. A message that begins with `/NAME` runs it.
         */
        Command: {
            /** Name */
            name: string;
            /**
             * Description
             * @default
             */
            description: string;
            sentences?: {
                description?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Comment
         * @description A remark on one line, which waits to be sent to the agent.
         */
        Comment: {
            /** Id */
            id: string;
            /** Path */
            path: string;
            /** Line */
            line: number;
            /**
             * Side
             * @enum {string}
             */
            side: "old" | "new";
            /** Quote */
            quote: string;
            /** Text */
            text: string;
            /**
             * Outdated
             * @default false
             */
            outdated: boolean;
        };
        /** CommentEdit */
        CommentEdit: {
            /** Text */
            text: string;
        };
        /**
         * Commit
         * @description A request to commit a session's work.
         */
        Commit: {
            /** Message */
            message: string;
            /** Paths */
            paths?: string[] | null;
            /**
             * All
             * @default false
             */
            all?: boolean;
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
        };
        /**
         * Comparison
         * @description The sessions that began on one task, and the agents that failed to start.
         */
        Comparison: {
            /** Sessions */
            sessions: components["schemas"]["Session"][];
            /** Not Started */
            not_started: components["schemas"]["NotStarted"][];
        };
        /**
         * Device
         * @description A browser that has signed in.
         */
        Device: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** Created At */
            created_at: number;
            /** Seen At */
            seen_at: number;
            /**
             * Current
             * @default false
             */
            current: boolean;
            /**
             * Connected
             * @default false
             */
            connected: boolean;
        };
        /** EmptyTrash */
        EmptyTrash: {
            /** Names */
            names?: string[] | null;
        };
        /**
         * Entrant
         * @description One agent in a comparison.
         */
        Entrant: {
            /** Provider */
            provider: string;
            /** Model */
            model?: string | null;
            /** Mode */
            mode?: string | null;
            /** Progress */
            progress?: string | null;
        };
        /**
         * Folders
         * @description One step of the folder picker.
         */
        Folders: {
            /** Path */
            path: string;
            /** Parent */
            parent: string | null;
            /** Folders */
            folders: string[];
            /** Is Repository */
            is_repository: boolean;
            /** Recent */
            recent: string[];
            /** Project */
            project: string | null;
        };
        /**
         * Fork
         * @description A request to start a session from a copy of another's conversation.
         */
        Fork: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
            /** At */
            at?: string | null;
            /**
             * Worktree
             * @default false
             */
            worktree?: boolean;
            /** Progress */
            progress?: string | null;
        };
        /**
         * Group
         * @description What responses are summed by. Those of a group have one price, and one day in every time zone.
         */
        Group: {
            /** At */
            at: number;
            /** Provider */
            provider: string;
            /** Model */
            model: string;
            /** Folder */
            folder: string;
            /**
             * Past Size
             * @default 0
             */
            past_size: number;
            /**
             * Speed
             * @default
             */
            speed: string;
        };
        /**
         * HistoryChoices
         * @description What there is to filter by. Folders come most recently used first.
         */
        HistoryChoices: {
            /** Providers */
            providers: string[];
            /** Folders */
            folders: string[];
        };
        /** HistoryPage */
        HistoryPage: {
            /** Sessions */
            sessions: components["schemas"]["Session"][];
            /** Total */
            total: number;
            /** Next */
            next: string | null;
        };
        /**
         * Hit
         * @description An item that a search found.
         */
        Hit: {
            /** Session */
            session: string;
            /** Item */
            item: string;
            /** Snippet */
            snippet: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "user" | "assistant" | "tool" | "thinking" | "terminal" | "notice";
            /** At */
            at: number;
            /**
             * Undone
             * @default false
             */
            undone: boolean;
        };
        /**
         * HostedRuntime
         * @description A holder process, and the program that it keeps running for a session.
         */
        HostedRuntime: {
            /** Session */
            session: string;
            /**
             * State
             * @enum {string}
             */
            state: "attached" | "detached" | "dead";
            /**
             * Name
             * @default
             */
            name: string;
            /**
             * Provider
             * @default
             */
            provider: string;
            /**
             * Cwd
             * @default
             */
            cwd: string;
            /**
             * Listed
             * @default false
             */
            listed: boolean;
            /** Holder Pid */
            holder_pid: number | null;
            /** Pid */
            pid: number | null;
            /**
             * Memory
             * @default 0
             */
            memory: number;
            /**
             * Holder Memory
             * @default 0
             */
            holder_memory: number;
            /** Started At */
            started_at: number | null;
        };
        /**
         * Ide
         * @description An IDE's debug port, and the windows that Roost sees through it.
         */
        Ide: {
            /** Address */
            address: string;
            /** Added */
            added: boolean;
            /** Connected */
            connected: boolean;
            /** Problem */
            problem: string | null;
            /** Windows */
            windows: components["schemas"]["IdeWindow"][];
            sentences?: {
                problem?: components["schemas"]["Sentence"];
            };
        };
        /** IdeAddress */
        IdeAddress: {
            /** Address */
            address: string;
        };
        /**
         * IdeApp
         * @description An IDE that Roost can launch.
         */
        IdeApp: {
            /** Name */
            name: string;
            /** Title */
            title: string;
            /** Installed */
            installed: boolean;
        };
        /** IdeLaunch */
        IdeLaunch: {
            /** Name */
            name: string;
            /** Folder */
            folder?: string | null;
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
        };
        /** IdeWindow */
        IdeWindow: {
            /** Provider */
            provider: string;
            /** Folder */
            folder: string;
        };
        /**
         * Import
         * @description A request to add a transcript to history.
         */
        Import: {
            /** Path */
            path: string;
        };
        /**
         * Instruction
         * @description A message from one agent to another.
         */
        Instruction: {
            caller: components["schemas"]["Caller"];
            /** Text */
            text: string;
            /** Id */
            id?: string | null;
        };
        /** ItemPage */
        ItemPage: {
            /** Items */
            items: components["schemas"]["Item"][];
            /** More Before */
            more_before: boolean;
            /** More After */
            more_after: boolean;
        };
        /**
         * JoinFleet
         * @description A request to join a NATS fleet. The files that it names are on the daemon's machine.
         */
        JoinFleet: {
            /** Url */
            url: string;
            /** Name */
            name?: string | null;
            /** Creds */
            creds?: string | null;
            /** Ca */
            ca?: string | null;
            /** Cert */
            cert?: string | null;
            /** Key */
            key?: string | null;
            /**
             * Worker
             * @default false
             */
            worker?: boolean;
        };
        /**
         * Lagging
         * @description A machine that has not given its latest figures.
         */
        Lagging: {
            /** Machine */
            machine: string;
            /** Name */
            name: string;
            /** As Of */
            as_of: number | null;
        };
        /**
         * Launch
         * @description The environment and terminal that an agent starts in. Without `env` it gets the login shell's.
         */
        Launch: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
        };
        /** Login */
        Login: {
            /** Token */
            token: string;
        };
        /**
         * Look
         * @description How far the user saw each session's news in one look at the digest.
         */
        Look: {
            /** Seen */
            seen: {
                [key: string]: components["schemas"]["Seen-Input"];
            };
        };
        /** MachineEdit */
        MachineEdit: {
            /** Name */
            name: string;
        };
        /** MarksEdit */
        MarksEdit: {
            /** Hidden */
            hidden?: boolean | null;
            /** Muted */
            muted?: boolean | null;
            /** Read */
            read?: boolean | null;
            /** Draft */
            draft?: string | null;
            /** Draft Version */
            draft_version?: number | null;
        };
        /**
         * Merge
         * @description A request to merge the commits of a session's worktree.
         */
        Merge: {
            /**
             * Squash
             * @default false
             */
            squash?: boolean;
            /** Message */
            message?: string | null;
            /** Into */
            into?: string | null;
            /**
             * Hand Over
             * @default false
             */
            hand_over?: boolean;
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
        };
        /** MessageEdit */
        MessageEdit: {
            /** Text */
            text?: string | null;
            /** Index */
            index?: number | null;
            /** Editing */
            editing?: boolean | null;
            /** At */
            at?: number | null;
        };
        /**
         * NewChild
         * @description An agent's request to start another.
         */
        NewChild: {
            caller: components["schemas"]["Caller"];
            /** Provider */
            provider: string;
            /** Prompt */
            prompt?: string | null;
            /**
             * Access
             * @default ask
             * @enum {string}
             */
            access?: "ask" | "edit" | "sandbox" | "auto" | "full";
            /**
             * Cwd
             * @default .
             */
            cwd?: string;
            /** Name */
            name?: string | null;
            /** Model */
            model?: string | null;
            /**
             * Worktree
             * @default false
             */
            worktree?: boolean;
        };
        /**
         * NewComment
         * @description A request to comment on one line of the changes.
         */
        NewComment: {
            /** Path */
            path: string;
            /** Line */
            line: number;
            /** Text */
            text: string;
            /**
             * Side
             * @default new
             * @enum {string}
             */
            side?: "old" | "new";
            /** Quote */
            quote?: string | null;
            /** Id */
            id?: string | null;
        };
        /**
         * NewComparison
         * @description One task for several agents, each in a worktree of its own. The other fields are `NewSession`'s.
         */
        NewComparison: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
            /** Agents */
            agents: components["schemas"]["Entrant"][];
            /** Cwd */
            cwd: string;
            /** Prompt */
            prompt: string;
            /** Name */
            name?: string | null;
            /** Base */
            base?: string | null;
            /** Setup */
            setup?: string | null;
        };
        /**
         * NewMachine
         * @description A request to watch a machine over SSH.
         */
        NewMachine: {
            /** Target */
            target: string;
            /** Name */
            name?: string | null;
            /** Command */
            command?: string | null;
        };
        /**
         * NewMessage
         * @description A request to queue a message.
         */
        NewMessage: {
            /** Text */
            text: string;
            /** Id */
            id?: string | null;
            /**
             * Now
             * @default false
             */
            now?: boolean;
            /** Attachments */
            attachments?: components["schemas"]["Attachment-Input"][];
            /** Instead Of */
            instead_of?: string | null;
            /** At */
            at?: number | null;
        };
        /**
         * NewSession
         * @description A request to start an agent.
         */
        NewSession: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
            /** Provider */
            provider: string;
            /** Cwd */
            cwd: string;
            /** Name */
            name?: string | null;
            /** Args */
            args?: string[];
            /** Program */
            program?: string | null;
            /** Prompt */
            prompt?: string | null;
            /** Model */
            model?: string | null;
            /** Mode */
            mode?: string | null;
            /**
             * Worktree
             * @default false
             */
            worktree?: boolean;
            /** Base */
            base?: string | null;
            /** Commit */
            commit?: string | null;
            /** Setup */
            setup?: string | null;
            /** Progress */
            progress?: string | null;
        };
        /** NotStarted */
        NotStarted: {
            /** Provider */
            provider: string;
            /** Error */
            error: string;
            sentences?: {
                error?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Offers
         * @description The models and modes that an agent has on one machine, as far as is known before it runs.
         */
        Offers: {
            /** Models */
            models: components["schemas"]["Setting"][];
            /** Modes */
            modes: components["schemas"]["Setting"][];
        };
        /** OpenChat */
        OpenChat: {
            /** Native Id */
            native_id?: string | null;
        };
        /**
         * Outcome
         * @description How a commit, a merge or a push turned out.
         */
        Outcome: {
            /**
             * Result
             * @enum {string}
             */
            result: "done" | "nothing" | "conflict" | "handed_over" | "failed";
            /** Text */
            text: string;
            /** Files */
            files: string[];
            /**
             * Output
             * @default
             */
            output: string;
            /** Commit */
            commit: string | null;
            /** Url */
            url: string | null;
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /**
         * OutsideProcess
         * @description The process that a take-over would end.
         */
        OutsideProcess: {
            /** Pid */
            pid: number;
            /** Terminal */
            terminal: string;
            /** Args */
            args: string[];
        };
        /**
         * Pairing
         * @description A link that signs in one device, once.
         */
        Pairing: {
            /** Url */
            url: string;
            /** Expires At */
            expires_at: number;
            /** Qr */
            qr: string;
            /** Reachable */
            reachable: boolean;
            way: components["schemas"]["WayIn"];
        };
        /**
         * PastChat
         * @description A conversation that a session's window can open.
         */
        PastChat: {
            /** Native Id */
            native_id: string;
            /** Title */
            title: string;
            /** Active At */
            active_at: number;
        };
        /**
         * Preset
         * @description A saved way to start an agent.
         */
        "Preset-Input": {
            /** Name */
            name: string;
            /** Provider */
            provider: string;
            /** Cwd */
            cwd: string;
            /** Args */
            args?: string[];
            /**
             * Worktree
             * @default false
             */
            worktree?: boolean;
            /**
             * Setup
             * @default
             */
            setup?: string;
            /** Machine */
            machine?: string | null;
            /** Model */
            model?: string | null;
            /** Mode */
            mode?: string | null;
        };
        /**
         * Preset
         * @description A saved way to start an agent.
         */
        "Preset-Output": {
            /** Name */
            name: string;
            /** Provider */
            provider: string;
            /** Cwd */
            cwd: string;
            /** Args */
            args: string[];
            /**
             * Worktree
             * @default false
             */
            worktree: boolean;
            /**
             * Setup
             * @default
             */
            setup: string;
            /** Machine */
            machine: string | null;
            /** Model */
            model: string | null;
            /** Mode */
            mode: string | null;
        };
        /**
         * ProviderInfo
         * @description A kind of agent: what it can do, how well it is tested, and whether it is installed.
         */
        ProviderInfo: {
            /** Name */
            name: string;
            /** Title */
            title: string;
            /** Capabilities */
            capabilities: ("send" | "send_now" | "approve" | "interrupt" | "models" | "modes" | "resume" | "fork" | "terminal" | "screen" | "remote_view" | "chats" | "stop" | "commands" | "images" | "context" | "todos" | "dialogs" | "rewind" | "fork_at")[];
            /**
             * Support
             * @enum {string}
             */
            support: "verified" | "unverified";
            /**
             * Kind
             * @default cli
             * @enum {string}
             */
            kind: "cli" | "ide" | "extension" | "headless";
            /** Command */
            command: string | null;
            /** Tested Version */
            tested_version: string | null;
            /**
             * Description
             * @default
             */
            description: string;
            /**
             * Install Hint
             * @default
             */
            install_hint: string;
            /**
             * Launchable
             * @default true
             */
            launchable: boolean;
            /**
             * Takes Command
             * @default false
             */
            takes_command: boolean;
            /** Notes */
            notes: string[];
            /**
             * Installed
             * @default true
             */
            installed: boolean;
            sentences?: {
                title?: components["schemas"]["Sentence"];
                description?: components["schemas"]["Sentence"];
                install_hint?: components["schemas"]["Sentence"];
                notes?: (components["schemas"]["Sentence"] | null)[];
            };
        };
        /** Push */
        Push: {
            /**
             * Pull Request
             * @default true
             */
            pull_request?: boolean;
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
        };
        /** PushKey */
        PushKey: {
            /** Key */
            key: string;
        };
        /** PushKeys */
        PushKeys: {
            /** P256Dh */
            p256dh: string;
            /** Auth */
            auth: string;
        };
        /**
         * PushSubscription
         * @description A browser's address and keys for Web Push, as its `PushSubscription.toJSON()` gives them.
         */
        PushSubscription: {
            /** Endpoint */
            endpoint: string;
            keys: components["schemas"]["PushKeys"];
            /** Expirationtime */
            expirationTime?: number | null;
        };
        /** Resume */
        Resume: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
            /**
             * Skip
             * @default false
             */
            skip?: boolean;
        };
        /**
         * Scope
         * @description What a caller may do at this moment.
         */
        Scope: {
            /**
             * Access
             * @enum {string}
             */
            access: "ask" | "edit" | "sandbox" | "auto" | "full";
            /** Folder */
            folder: string;
            /** Agents */
            agents: {
                [key: string]: "ask" | "edit" | "sandbox" | "auto" | "full";
            };
        };
        /** ScreenText */
        ScreenText: {
            /** Text */
            text: string;
        };
        /** SearchPage */
        SearchPage: {
            /** Hits */
            hits: components["schemas"]["Hit"][];
            /** Sessions */
            sessions: {
                [key: string]: components["schemas"]["Session"];
            };
            /** Terms */
            terms: string[];
            /** Next */
            next: string | null;
        };
        /**
         * Seen
         * @description How far the user has seen a session's news.
         */
        "Seen-Input": {
            /**
             * Completed
             * @default 0
             */
            completed?: number;
            /**
             * Failed
             * @default 0
             */
            failed?: number;
            /**
             * Waits
             * @default 0
             */
            waits?: number;
        };
        /**
         * Seen
         * @description How far the user has seen a session's news.
         */
        "Seen-Output": {
            /**
             * Completed
             * @default 0
             */
            completed: number;
            /**
             * Failed
             * @default 0
             */
            failed: number;
            /**
             * Waits
             * @default 0
             */
            waits: number;
        };
        /** SendComments */
        SendComments: {
            /** Ids */
            ids?: string[] | null;
        };
        /** SessionEdit */
        SessionEdit: {
            /** Name */
            name?: string | null;
            /** Archived */
            archived?: boolean | null;
            /** Model */
            model?: string | null;
            /** Mode */
            mode?: string | null;
            /** Auto Continue */
            auto_continue?: boolean | "default" | null;
        };
        /**
         * SessionNews
         * @description One session's part of the digest. Its `tally` has the latest failure.
         */
        SessionNews: {
            session: components["schemas"]["Session"];
            /** Completed */
            completed: number;
            /** Failed */
            failed: number;
            /** Sequel */
            sequel: ("by_itself" | "planned" | "gave_up" | "stopped" | "resumed") | null;
            /** Waits */
            waits: components["schemas"]["Wait"][];
            seen: components["schemas"]["Seen-Output"];
            /**
             * Last Words
             * @default
             */
            last_words: string;
        };
        /** SettingsEdit */
        SettingsEdit: {
            /** Long Running Minutes */
            long_running_minutes?: number | null;
            /** Show Activity */
            show_activity?: boolean | null;
            /** Sound */
            sound?: boolean | null;
            /** Webhook Url */
            webhook_url?: string | null;
            /** Retention Days */
            retention_days?: number | null;
            /** Auto Continue */
            auto_continue?: boolean | null;
            /** Keep Awake */
            keep_awake?: boolean | null;
        };
        /**
         * SetupProgress
         * @description A part of what making a worktree has printed.
         */
        SetupProgress: {
            /** Output */
            output: string;
            /** Next */
            next: number;
        };
        /**
         * Standing
         * @description What there is to commit, merge or push in a session's checkout.
         */
        Standing: {
            /** Repository */
            repository: string | null;
            /** Branch */
            branch: string | null;
            /**
             * In Worktree
             * @default false
             */
            in_worktree: boolean;
            /** Target */
            target: string | null;
            /** Branches */
            branches: string[];
            /** Uncommitted */
            uncommitted: components["schemas"]["UncommittedFile"][];
            /**
             * More Files
             * @default false
             */
            more_files: boolean;
            /**
             * Unmerged
             * @default 0
             */
            unmerged: number;
            /**
             * Merged
             * @default false
             */
            merged: boolean;
            /** Remote */
            remote: string | null;
            /**
             * Discarded
             * @default false
             */
            discarded: boolean;
        };
        /** Sum */
        Sum: {
            group: components["schemas"]["Group"];
            tokens: components["schemas"]["Tokens"];
        };
        /**
         * Sums
         * @description The sums of a machine that have changed, for another that keeps a copy.
         */
        Sums: {
            /** Sums */
            sums: components["schemas"]["Sum"][];
            /** Epoch */
            epoch: string;
            /** Revision */
            revision: number;
            /** From Start */
            from_start: boolean;
            /** Has More */
            has_more: boolean;
        };
        /**
         * TakeOver
         * @description A request to end the process that has a watch-only session open, and resume it in Roost.
         *
         *     The agent gets the environment of the process that it replaces, so `env` is not used.
         */
        TakeOver: {
            /** Env */
            env?: {
                [key: string]: string;
            } | null;
            /**
             * Cols
             * @default 120
             */
            cols?: number;
            /**
             * Rows
             * @default 36
             */
            rows?: number;
            /**
             * Attach
             * @default false
             */
            attach?: boolean;
            /** Pid */
            pid?: number | null;
        };
        /**
         * Tap
         * @description A press of a notification's button.
         */
        Tap: {
            /** Seal */
            seal: string;
            /**
             * Effect
             * @enum {string}
             */
            effect: "allow" | "deny";
        };
        /**
         * Tokens
         * @description Counts of tokens, by how they are priced. No token is in two of the fields.
         */
        Tokens: {
            /**
             * Fresh
             * @default 0
             */
            fresh: number;
            /**
             * Output
             * @default 0
             */
            output: number;
            /**
             * Cache Read
             * @default 0
             */
            cache_read: number;
            /**
             * Cache Write
             * @default 0
             */
            cache_write: number;
            /**
             * Cache Write 1H
             * @default 0
             */
            cache_write_1h: number;
        };
        /**
         * TrashedWorktree
         * @description A worktree that was removed, and can be restored until it expires.
         */
        TrashedWorktree: {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Branch */
            branch: string | null;
            /** Sessions */
            sessions: string[];
            /** Title */
            title: string;
            /** Size */
            size: number;
            /** Removed At */
            removed_at: number;
            /** Expires At */
            expires_at: number;
        };
        /**
         * Turn
         * @description One stretch of an agent's work, from a prompt until it rests or takes the next.
         */
        Turn: {
            /** Number */
            number: number;
            /** Prompt */
            prompt: string;
            /** Began At */
            began_at: number;
            /** Ended At */
            ended_at: number | null;
            /** Doubt */
            doubt: ("raced" | "missed") | null;
        };
        /** UncommittedFile */
        UncommittedFile: {
            /** Path */
            path: string;
            /** By Agent */
            by_agent: boolean;
        };
        /**
         * UsageReport
         * @description The tokens used on every machine, and what the figures may still lack.
         */
        UsageReport: {
            /** Rows */
            rows: components["schemas"]["UsageRow"][];
            /** Lagging */
            lagging: components["schemas"]["Lagging"][];
            /** Is Reading */
            is_reading: boolean;
        };
        /**
         * UsageRow
         * @description What one agent used of one model, in one project on one day.
         */
        UsageRow: {
            /** Day */
            day: string;
            /** Provider */
            provider: string;
            /** Model */
            model: string | null;
            /** Folder */
            folder: string;
            /** Input Tokens */
            input_tokens: number;
            /** Output Tokens */
            output_tokens: number;
            /** Cached Tokens */
            cached_tokens: number;
            /** Cost */
            cost: number | null;
        };
        /** Viewed */
        Viewed: {
            /** Version */
            version: string;
            /**
             * Viewed
             * @default true
             */
            viewed?: boolean;
        };
        /**
         * Wait
         * @description Something that a session waits for: the user, or a time.
         */
        Wait: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "approval" | "queue" | "continuation" | "timed";
            /** At */
            at: number;
            /**
             * Text
             * @default
             */
            text: string;
            sentences?: {
                text?: components["schemas"]["Sentence"];
            };
        };
        /** WayChoice */
        WayChoice: {
            /**
             * Via
             * @enum {string}
             */
            via: "tailscale" | "lan" | "cloudflared" | "none";
        };
        /**
         * WayIn
         * @description The way that the user chose, and how it is doing.
         */
        WayIn: {
            /**
             * Via
             * @default none
             * @enum {string}
             */
            via: "tailscale" | "lan" | "cloudflared" | "none";
            /** Url */
            url: string | null;
            /** Fingerprint */
            fingerprint: string | null;
            /** Problem */
            problem: string | null;
            /** Notes */
            notes: string[];
            sentences?: {
                problem?: components["schemas"]["Sentence"];
                notes?: (components["schemas"]["Sentence"] | null)[];
            };
        };
        /**
         * WayOffer
         * @description A way in that the user could choose.
         */
        WayOffer: {
            /**
             * Via
             * @enum {string}
             */
            via: "tailscale" | "lan" | "cloudflared" | "none";
            /** Text */
            text: string;
            /** Obstacle */
            obstacle: string | null;
            sentences?: {
                text?: components["schemas"]["Sentence"];
                obstacle?: components["schemas"]["Sentence"];
            };
        };
        /**
         * Ways
         * @description The chosen way in, and those on offer.
         */
        Ways: {
            chosen: components["schemas"]["WayIn"];
            /** Offers */
            offers: components["schemas"]["WayOffer"][];
            /** Other Url */
            other_url: string | null;
            /** Can Change */
            can_change: boolean;
        };
        /** WorkspaceEdit */
        WorkspaceEdit: {
            /** Order */
            order?: string[] | null;
            /** Split */
            split?: string[] | null;
            /** Presets */
            presets?: components["schemas"]["Preset-Input"][] | null;
            settings?: components["schemas"]["SettingsEdit"] | null;
        };
        /**
         * Worktree
         * @description A git worktree that Roost made for a session.
         */
        Worktree: {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Branch */
            branch: string | null;
            /** Session */
            session: string | null;
            /** Kept Because */
            kept_because: string | null;
            sentences?: {
                kept_because?: components["schemas"]["Sentence"];
            };
        };
        /**
         * WorktreeStart
         * @description The choices for a new worktree of one repository.
         */
        WorktreeStart: {
            /** Branch */
            branch: string | null;
            /** Branches */
            branches: string[];
            /** Setup */
            setup: string;
            /** Offered */
            offered: string;
            /** Offer Is New */
            offer_is_new: boolean;
        };
        Event: components["schemas"]["Snapshot"] | components["schemas"]["SessionChanged"] | components["schemas"]["SessionRemoved"] | components["schemas"]["ItemChanged"] | components["schemas"]["TranscriptChanged"] | components["schemas"]["MessageChanged"] | components["schemas"]["WorkspaceChanged"] | components["schemas"]["MarksChanged"] | components["schemas"]["MachineChanged"] | components["schemas"]["MachineRemoved"] | components["schemas"]["Tail"] | components["schemas"]["TailDropped"] | components["schemas"]["InboxChanged"] | components["schemas"]["DigestSeen"] | components["schemas"]["Notified"] | components["schemas"]["Progress"] | components["schemas"]["LinkMeasured"] | components["schemas"]["StorageChanged"] | components["schemas"]["CaughtUp"];
        /**
         * Problem
         * @description The body of every error.
         */
        Problem: {
            /** Error */
            error: string;
            /**
             * Code
             * @default null
             */
            code: string | null;
            /** Values */
            values: {
                [key: string]: string;
            };
            /** Sentences */
            sentences?: {
                [key: string]: components["schemas"]["Sentence"];
            };
        };
        /**
         * Sentence
         * @description What an English sentence says, for a client to say in another language.
         */
        Sentence: {
            /** Code */
            code: string;
            /** Values */
            values: {
                [key: string]: string;
            };
            /** Sentences */
            sentences?: {
                [key: string]: components["schemas"]["Sentence"];
            };
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list_sessions: {
        parameters: {
            query?: {
                all?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"][];
                };
            };
        };
    };
    start_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSession"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    get_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    delete_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    edit_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SessionEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    interrupt_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    stop_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    resume_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Resume"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    continue_at_reset: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    cancel_continuation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    fork_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Fork"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    answer_approval: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                approval: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Answer"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    get_screen: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScreenText"];
                };
            };
        };
    };
    get_offers: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Offers"];
                };
            };
        };
    };
    start_comparison: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewComparison"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comparison"];
                };
            };
        };
    };
    preview_take_over: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OutsideProcess"];
                };
            };
        };
    };
    take_over: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TakeOver"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    get_scope: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Caller"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Scope"];
                };
            };
        };
    };
    start_child: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewChild"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    instruct_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Instruction"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    stop_child: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Caller"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    list_items: {
        parameters: {
            query?: {
                before?: number | null;
                after?: number | null;
                around?: string | null;
                limit?: number;
                whole?: boolean;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ItemPage"];
                };
            };
        };
    };
    get_item: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                item: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Item"];
                };
            };
        };
    };
    list_history: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
                provider?: string | null;
                folder?: string | null;
                machine?: string | null;
                /** @description Seconds since the epoch */
                since?: number | null;
                /** @description Seconds since the epoch */
                until?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryPage"];
                };
            };
        };
    };
    get_history_choices: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryChoices"];
                };
            };
        };
    };
    import_transcript: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Import"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    search_items: {
        parameters: {
            query: {
                text: string;
                cursor?: number | null;
                limit?: number;
                provider?: string | null;
                folder?: string | null;
                machine?: string | null;
                /** @description Seconds since the epoch */
                since?: number | null;
                /** @description Seconds since the epoch */
                until?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchPage"];
                };
            };
        };
    };
    search_sessions: {
        parameters: {
            query: {
                text: string;
                limit?: number;
                provider?: string | null;
                folder?: string | null;
                machine?: string | null;
                /** @description Seconds since the epoch */
                since?: number | null;
                /** @description Seconds since the epoch */
                until?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"][];
                };
            };
        };
    };
    export_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/markdown": string;
                };
            };
        };
    };
    get_usage: {
        parameters: {
            query?: {
                /** @description Seconds since the epoch */
                since?: number | null;
                /** @description Such as Asia/Seoul. Without one that the daemon knows, its own is used */
                zone?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UsageReport"];
                };
            };
        };
    };
    get_usage_sums: {
        parameters: {
            query?: {
                epoch?: string;
                revision?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Sums"];
                };
            };
        };
    };
    list_messages: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"][];
                };
            };
        };
    };
    send_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMessage"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    cancel_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                message: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    edit_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                message: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MessageEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    withdraw_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                message: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    send_message_now: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                message: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    retry_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                message: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    resume_queue: {
        parameters: {
            query?: {
                skip?: boolean;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    upload_attachment: {
        parameters: {
            query: {
                name: string;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Attachment-Output"];
                };
            };
        };
    };
    get_image: {
        parameters: {
            query: {
                path: string;
                side?: number;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_commands: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Command"][];
                };
            };
        };
    };
    find_files: {
        parameters: {
            query?: {
                q?: string;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": string[];
                };
            };
        };
    };
    get_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspace"];
                };
            };
        };
    };
    edit_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WorkspaceEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspace"];
                };
            };
        };
    };
    get_marks: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Marks"];
                };
            };
        };
    };
    edit_marks: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MarksEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Marks"];
                };
            };
        };
    };
    get_inbox: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Attention"][];
                };
            };
        };
    };
    list_providers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProviderInfo"][];
                };
            };
        };
    };
    list_folders: {
        parameters: {
            query?: {
                path?: string;
                near?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Folders"];
                };
            };
        };
    };
    get_digest: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SessionNews"][];
                };
            };
        };
    };
    dismiss_digest: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Look"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_runtimes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HostedRuntime"][];
                };
            };
        };
    };
    prune_runtimes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HostedRuntime"][];
                };
            };
        };
    };
    recover_runtime: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    stop_runtime: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_machines: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Machine"][];
                };
            };
        };
    };
    add_machine: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMachine"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Machine"];
                };
            };
        };
    };
    remove_machine: {
        parameters: {
            query?: {
                force?: boolean;
            };
            header?: never;
            path: {
                /** @description A machine's id or name */
                machine: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    rename_machine: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A machine's id or name */
                machine: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MachineEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Machine"];
                };
            };
        };
    };
    reconnect_machine: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A machine's id or name */
                machine: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Machine"];
                };
            };
        };
    };
    join_fleet: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["JoinFleet"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Machine"];
                };
            };
        };
    };
    leave_fleet: {
        parameters: {
            query?: {
                force?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_changes: {
        parameters: {
            query?: {
                path?: string[] | null;
                /** @description A turn's number, or `last`. Without it, all changes */
                turn?: string | null;
                fresh_overlaps?: boolean;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changes"];
                };
            };
        };
    };
    get_changed_text: {
        parameters: {
            query: {
                path: string;
                side: "old" | "new";
                /** @description A turn's number, or `last`. Without it, all changes */
                turn?: string | null;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": string;
                };
            };
        };
    };
    get_changed_image: {
        parameters: {
            query: {
                path: string;
                side: "old" | "new";
                /** @description A turn's number, or `last`. Without it, all changes */
                turn?: string | null;
                version?: string;
            };
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    mark_viewed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Viewed"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_turns: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Turn"][];
                };
            };
        };
    };
    list_comments: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comment"][];
                };
            };
        };
    };
    add_comment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewComment"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comment"];
                };
            };
        };
    };
    send_comments: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SendComments"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Message"];
                };
            };
        };
    };
    delete_comment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                comment: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    edit_comment: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                comment: string;
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CommentEdit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comment"];
                };
            };
        };
    };
    remove_session_worktree: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    discard_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    restore_session_worktree: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
    get_worktree_start: {
        parameters: {
            query: {
                cwd: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WorktreeStart"];
                };
            };
        };
    };
    get_setup_progress: {
        parameters: {
            query?: {
                after?: number;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SetupProgress"];
                };
            };
        };
    };
    list_worktrees: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Worktree"][];
                };
            };
        };
    };
    list_trash: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrashedWorktree"][];
                };
            };
        };
    };
    empty_trash: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["EmptyTrash"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    restore_worktree: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Worktree"];
                };
            };
        };
    };
    remove_worktree: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_standing: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Standing"];
                };
            };
        };
    };
    commit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Commit"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outcome"];
                };
            };
        };
    };
    merge: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Merge"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outcome"];
                };
            };
        };
    };
    push: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Push"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outcome"];
                };
            };
        };
    };
    get_channels: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Channels"];
                };
            };
        };
    };
    test_webhook: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    get_push_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PushKey"];
                };
            };
        };
    };
    subscribe_to_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PushSubscription"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    unsubscribe_from_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    test_push: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    tap_button: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Tap"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    login: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Login"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_ways: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ways"];
                };
            };
        };
    };
    choose_way: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WayChoice"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WayIn"];
                };
            };
        };
    };
    pair: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pairing"];
                };
            };
        };
    };
    list_devices: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Device"][];
                };
            };
        };
    };
    revoke_device: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                device: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    run_doctor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Launch"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Checkup"];
                };
            };
        };
    };
    dismiss_recovery: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_provider_problems: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Check"][];
                };
            };
        };
    };
    list_ides: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ide"][];
                };
            };
        };
    };
    add_ide: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["IdeAddress"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ide"];
                };
            };
        };
    };
    remove_ide: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                address: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_ide_apps: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IdeApp"][];
                };
            };
        };
    };
    launch_ide: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["IdeLaunch"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ide"];
                };
            };
        };
    };
    list_past_chats: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PastChat"][];
                };
            };
        };
    };
    open_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A session's id, a unique prefix of it, or its name */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OpenChat"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
        };
    };
}
