// Generated from the Python model by `npm run types`. Do not edit.

export type paths = Record<string, never>;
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
        /** Approval */
        Approval: {
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "tool" | "question" | "plan";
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
        };
        /** Attachment */
        Attachment: {
            /** Name */
            name: string;
            /** Path */
            path: string;
            /** Size */
            size: number;
        };
        /** Attention */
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
        };
        /**
         * BackgroundTask
         * @description Work that goes on after the turn which began it, such as a development server.
         */
        BackgroundTask: {
            /** Id */
            id: string;
            /** Text */
            text: string;
            /** Call */
            call: string | null;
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
            kind: "usage_limit" | "login" | "other";
            /**
             * At
             * @default 0
             */
            at: number;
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
         * @description A tool item's `text` is its result; a command's output is a `terminal` item that names the `call`.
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
        /** Machine */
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
        };
        /** Message */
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
            attachments: components["schemas"]["Attachment"][];
            /**
             * Held
             * @default false
             */
            held: boolean;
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
        /** Notification */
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
        };
        /**
         * Notified
         * @description Sent once, to those who follow at that moment.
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
        };
        /** Question */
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
        };
        /**
         * Recovery
         * @description Roost has replaced a database that was damaged or lost.
         */
        Recovery: {
            /** At */
            at: number;
            /** Text */
            text: string;
        };
        /** Session */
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
            /** Home Variables */
            home_variables: {
                [key: string]: string | null;
            };
            /** Branch */
            branch: string | null;
            /** Worktree */
            worktree: string | null;
            /** Native Id */
            native_id: string | null;
            /** Transcript Path */
            transcript_path: string | null;
            /** Pid */
            pid: number | null;
            /** Capabilities */
            capabilities: ("send" | "send_now" | "approve" | "interrupt" | "models" | "modes" | "resume" | "fork" | "terminal" | "screen" | "remote_view" | "chats" | "stop")[];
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
            /** Background */
            background: components["schemas"]["BackgroundTask"][];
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
            /** Model */
            model: string | null;
            /** Models */
            models: components["schemas"]["Setting"][];
            /** Mode */
            mode: string | null;
            /** Modes */
            modes: components["schemas"]["Setting"][];
            /** Command Prefixes */
            command_prefixes: string[];
            usage: components["schemas"]["Usage"] | null;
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
        };
        /** Settings */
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
        };
        /**
         * Snapshot
         * @description Replaces all that a follower knows. History and transcripts are fetched in pages.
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
        /** Tool */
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
         * @description Too much changed to send: fetch the session's items again.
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
        /** Workspace */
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
         * @description A choice's id or, to answer questions, one list of answers for each.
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
        /** ChangedFile */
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
        };
        /** Changes */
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
        };
        /** Channels */
        Channels: {
            /** Push */
            push: boolean;
            /** Push Problem */
            push_problem: string | null;
            /** Webhook Problem */
            webhook_problem: string | null;
        };
        /** Check */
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
        };
        /** Checkup */
        Checkup: {
            /** Version */
            version: string;
            /** Checks */
            checks: components["schemas"]["Check"][];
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
        };
        /** EmptyTrash */
        EmptyTrash: {
            /** Names */
            names?: string[] | null;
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
        /** Hit */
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
        /** HostedRuntime */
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
        /** Ide */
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
        /** Import */
        Import: {
            /** Path */
            path: string;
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
         * @description The files are on the daemon's machine.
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
         * Launch
         * @description Without `env` the agent gets the login shell's environment.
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
        };
        /** MessageEdit */
        MessageEdit: {
            /** Text */
            text?: string | null;
            /** Index */
            index?: number | null;
        };
        /** NewMachine */
        NewMachine: {
            /** Target */
            target: string;
            /** Name */
            name?: string | null;
            /** Command */
            command?: string | null;
        };
        /** NewMessage */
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
            attachments?: components["schemas"]["Attachment"][];
        };
        /** NewSession */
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
            /** Prompt */
            prompt?: string | null;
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
        };
        /** OpenChat */
        OpenChat: {
            /** Native Id */
            native_id?: string | null;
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
        };
        /**
         * Problem
         * @description The body of every error.
         */
        Problem: {
            /** Error */
            error: string;
        };
        /** ProviderInfo */
        ProviderInfo: {
            /** Name */
            name: string;
            /** Title */
            title: string;
            /** Capabilities */
            capabilities: ("send" | "send_now" | "approve" | "interrupt" | "models" | "modes" | "resume" | "fork" | "terminal" | "screen" | "remote_view" | "chats" | "stop")[];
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
         * @description As a browser's `PushSubscription.toJSON()` gives it.
         */
        PushSubscription: {
            /** Endpoint */
            endpoint: string;
            keys: components["schemas"]["PushKeys"];
            /** Expirationtime */
            expirationTime?: number | null;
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
        /** Worktree */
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
        };
        Event: components["schemas"]["Snapshot"] | components["schemas"]["SessionChanged"] | components["schemas"]["SessionRemoved"] | components["schemas"]["ItemChanged"] | components["schemas"]["TranscriptChanged"] | components["schemas"]["MessageChanged"] | components["schemas"]["WorkspaceChanged"] | components["schemas"]["MarksChanged"] | components["schemas"]["MachineChanged"] | components["schemas"]["MachineRemoved"] | components["schemas"]["Tail"] | components["schemas"]["TailDropped"] | components["schemas"]["InboxChanged"] | components["schemas"]["Notified"] | components["schemas"]["Progress"] | components["schemas"]["LinkMeasured"] | components["schemas"]["StorageChanged"] | components["schemas"]["CaughtUp"];
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
