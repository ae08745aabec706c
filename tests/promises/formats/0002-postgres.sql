SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.signoff_absences (
    person text NOT NULL,
    until bigint NOT NULL,
    stand_in text,
    actor text NOT NULL,
    since bigint
);
CREATE TABLE public.signoff_cards (
    id text NOT NULL,
    channel text NOT NULL,
    person text NOT NULL,
    review_id text NOT NULL,
    digest text NOT NULL,
    stage integer NOT NULL,
    decides boolean NOT NULL,
    reference text,
    shown text
);
CREATE TABLE public.signoff_channels (
    id text NOT NULL,
    lease text,
    lease_until bigint,
    calls text NOT NULL,
    paused_until bigint,
    worked_at bigint,
    failing_since bigint,
    error text,
    connection_error text
);
CREATE TABLE public.signoff_credentials (
    id text NOT NULL,
    kind text NOT NULL,
    hash text NOT NULL,
    user_id text,
    agents text NOT NULL,
    label text,
    created_at bigint NOT NULL,
    expires_at bigint,
    used_at bigint,
    revoked_at bigint
);
CREATE TABLE public.signoff_deliveries (
    seq bigint NOT NULL,
    id text NOT NULL,
    channel text NOT NULL,
    person text NOT NULL,
    job text NOT NULL,
    subject text,
    event text NOT NULL,
    run_id text NOT NULL,
    number integer NOT NULL,
    review_id text,
    status text NOT NULL,
    attempts integer NOT NULL,
    error text,
    created_at bigint NOT NULL,
    due_at bigint,
    ended_at bigint
);
CREATE SEQUENCE public.signoff_deliveries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_deliveries_seq_seq OWNED BY public.signoff_deliveries.seq;
CREATE TABLE public.signoff_embeddings (
    run_id text NOT NULL,
    step integer NOT NULL,
    model text NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE public.signoff_events (
    id bigint NOT NULL,
    run_id text NOT NULL,
    number integer NOT NULL,
    type text NOT NULL,
    at bigint NOT NULL,
    actor text,
    step integer,
    review_id text,
    data text NOT NULL,
    salt text NOT NULL,
    hash text NOT NULL
);
CREATE SEQUENCE public.signoff_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_events_id_seq OWNED BY public.signoff_events.id;
CREATE TABLE public.signoff_grants (
    seq bigint NOT NULL,
    id text NOT NULL,
    tool text NOT NULL,
    conversation text NOT NULL,
    condition text,
    uses integer NOT NULL,
    used integer NOT NULL,
    calls text NOT NULL,
    actor text NOT NULL,
    comment text,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    revoked_by text
);
CREATE SEQUENCE public.signoff_grants_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_grants_seq_seq OWNED BY public.signoff_grants.seq;
CREATE TABLE public.signoff_handovers (
    id text NOT NULL,
    channel text NOT NULL,
    review_id text NOT NULL,
    digest text NOT NULL,
    open boolean NOT NULL,
    form text,
    instance text,
    created_at bigint NOT NULL,
    check_at bigint
);
CREATE TABLE public.signoff_held_agents (
    id text NOT NULL
);
CREATE TABLE public.signoff_keys (
    id text NOT NULL,
    run_id text NOT NULL,
    step integer NOT NULL
);
CREATE TABLE public.signoff_links (
    id text NOT NULL,
    channel text NOT NULL,
    person text NOT NULL,
    review_id text NOT NULL,
    digest text NOT NULL,
    expires_at bigint NOT NULL,
    used_at bigint
);
CREATE TABLE public.signoff_marks (
    id text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.signoff_memberships (
    group_name text NOT NULL,
    user_id text NOT NULL,
    folded text
);
CREATE TABLE public.signoff_outbox (
    id bigint NOT NULL,
    run_id text NOT NULL,
    number integer NOT NULL
);
CREATE SEQUENCE public.signoff_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_outbox_id_seq OWNED BY public.signoff_outbox.id;
CREATE TABLE public.signoff_policies (
    id text NOT NULL,
    document text NOT NULL
);
CREATE TABLE public.signoff_publications (
    seq bigint NOT NULL,
    policy_id text NOT NULL,
    source text NOT NULL,
    applied boolean NOT NULL,
    actor text,
    at bigint NOT NULL
);
CREATE SEQUENCE public.signoff_publications_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_publications_seq_seq OWNED BY public.signoff_publications.seq;
CREATE TABLE public.signoff_receipts (
    id text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.signoff_reviews (
    seq bigint NOT NULL,
    id text NOT NULL,
    run_id text NOT NULL,
    step integer NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    agent text,
    tool text NOT NULL,
    tool_id text NOT NULL,
    args text NOT NULL,
    proposed_args text,
    result text,
    agent_reason text,
    confidence double precision,
    preview text,
    message text,
    parents text,
    exchanges text,
    ask_at bigint,
    risk double precision,
    advice text,
    recommends text,
    advise_at bigint,
    requirements text NOT NULL,
    stage integer NOT NULL,
    reviewers text,
    audience text DEFAULT ''::text NOT NULL,
    via text,
    assignee text,
    escalated_to text,
    flag text,
    progress text DEFAULT '[]'::text NOT NULL,
    announced text DEFAULT '[]'::text NOT NULL,
    decisions text NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint,
    due_at bigint,
    closed_at bigint,
    asked text
);
CREATE SEQUENCE public.signoff_reviews_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_reviews_seq_seq OWNED BY public.signoff_reviews.seq;
CREATE TABLE public.signoff_risk_models (
    id text NOT NULL,
    model text NOT NULL
);
CREATE TABLE public.signoff_runs (
    seq bigint NOT NULL,
    id text NOT NULL,
    status text NOT NULL,
    held boolean NOT NULL,
    own_hold boolean NOT NULL,
    kind text,
    input text,
    agent text,
    owner text,
    goal text,
    first_goal text,
    guidance text NOT NULL,
    conversation text,
    parent_id text,
    parent_step integer,
    effects text,
    requested_by text,
    context text NOT NULL,
    output text,
    error text,
    steps integer NOT NULL,
    events integer NOT NULL,
    head text NOT NULL,
    lease text,
    lease_until bigint,
    wake_at bigint,
    erased_at bigint,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    unread text,
    abilities text,
    tools text,
    rewinds text,
    reads_goal boolean,
    state_version integer DEFAULT 1 NOT NULL,
    has_children boolean DEFAULT false NOT NULL,
    watched boolean DEFAULT false NOT NULL,
    version bigint DEFAULT '0'::bigint NOT NULL
);
CREATE SEQUENCE public.signoff_runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signoff_runs_seq_seq OWNED BY public.signoff_runs.seq;
CREATE TABLE public.signoff_saved (
    run_id text NOT NULL,
    state text NOT NULL,
    steps integer,
    earlier text
);
CREATE TABLE public.signoff_settings (
    version bigint NOT NULL
);
CREATE TABLE public.signoff_signing_keys (
    id text NOT NULL,
    secret text NOT NULL
);
CREATE TABLE public.signoff_state (
    id text NOT NULL,
    policy_id text,
    risk_id text,
    events integer NOT NULL,
    head text NOT NULL,
    updated_at bigint NOT NULL,
    frozen text
);
CREATE TABLE public.signoff_steps (
    run_id text NOT NULL,
    number integer NOT NULL,
    kind text NOT NULL,
    key text,
    within text,
    message text,
    actor text,
    status text,
    tool text,
    tool_id text,
    idempotent boolean NOT NULL,
    fingerprint text,
    args text NOT NULL,
    proposed_args text,
    checks text,
    cautions text NOT NULL,
    reason text,
    confidence double precision,
    review_id text,
    starts integer NOT NULL,
    claim text,
    claim_until bigint,
    result text,
    problem text,
    again boolean NOT NULL,
    abandoned boolean NOT NULL,
    created_at bigint NOT NULL,
    holder text,
    overtaken text,
    result_type text,
    native text
);
CREATE TABLE public.signoff_tools (
    id text NOT NULL,
    name text NOT NULL,
    spec text NOT NULL,
    saved_at bigint NOT NULL
);
CREATE TABLE public.signoff_users (
    id text NOT NULL,
    role text NOT NULL,
    email text,
    disabled boolean NOT NULL,
    password text,
    subject text,
    created_at bigint NOT NULL
);
CREATE TABLE public.signoff_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.signoff_workers (
    agent text NOT NULL,
    id text NOT NULL,
    alive_until bigint NOT NULL,
    listens boolean
);
ALTER TABLE ONLY public.signoff_deliveries ALTER COLUMN seq SET DEFAULT nextval('public.signoff_deliveries_seq_seq'::regclass);
ALTER TABLE ONLY public.signoff_events ALTER COLUMN id SET DEFAULT nextval('public.signoff_events_id_seq'::regclass);
ALTER TABLE ONLY public.signoff_grants ALTER COLUMN seq SET DEFAULT nextval('public.signoff_grants_seq_seq'::regclass);
ALTER TABLE ONLY public.signoff_outbox ALTER COLUMN id SET DEFAULT nextval('public.signoff_outbox_id_seq'::regclass);
ALTER TABLE ONLY public.signoff_publications ALTER COLUMN seq SET DEFAULT nextval('public.signoff_publications_seq_seq'::regclass);
ALTER TABLE ONLY public.signoff_reviews ALTER COLUMN seq SET DEFAULT nextval('public.signoff_reviews_seq_seq'::regclass);
ALTER TABLE ONLY public.signoff_runs ALTER COLUMN seq SET DEFAULT nextval('public.signoff_runs_seq_seq'::regclass);
INSERT INTO public.signoff_events VALUES (1, '', 1, 'policy.published', 1796083200206178, NULL, NULL, NULL, '{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}', 'RWzrtCJVwIkcea3NPZht5g', 'b2e3f8496650d0710aaae83f6c80c28a408229db3bbdecd6b8623e770e045b28');
INSERT INTO public.signoff_events VALUES (2, 'approval', 1, 'run.started', 1796083200262391, NULL, NULL, NULL, '{"goal":"The approval"}', 'ecMqW9Jq-YU4ksP90kgAOg', 'ee94247ff8cb3888fbc3dbf99c63f6b5f15c228e98bdd87a5d8111e19678c9d9');
INSERT INTO public.signoff_events VALUES (3, 'approval', 2, 'call.started', 1796083200271927, NULL, 1, NULL, '{"tool":"refund","args":{"order":"订单-1","amount":5}}', 'aGD7UkM8hIndGGSi6NvLhA', 'f2a0204e59090887f05963aba8e6f189050bd6477d74511400a5a6191659da0c');
INSERT INTO public.signoff_events VALUES (4, 'approval', 3, 'call.done', 1796083200280030, NULL, 1, NULL, '{"tool":"refund"}', 'yi16cN0G9Nxfaiyp0WMOSA', 'd60fbc307517e2ff4e74b64da45f71ef4650ce94a49f8f1cb6432dfcfd70627a');
INSERT INTO public.signoff_events VALUES (5, 'approval', 4, 'review.opened', 1796083200282287, NULL, 2, '23cdcf8df39eb624', '{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}', 'mXWyzb2lvNxdLsVzToXHfA', 'd5c44a40b6236b3884ef2c192585cd08927837c5cd4c73132e388413933eb16f');
INSERT INTO public.signoff_events VALUES (6, 'approval', 5, 'run.paused', 1796083200282287, NULL, NULL, NULL, '{}', 'OaT2-s9ttua3nqEfAv5gGw', '8b5c1235e21f7f0bf5471ae6c866d20282ef8a8dca6b92f32642f15eca2d7266');
INSERT INTO public.signoff_events VALUES (7, 'verification', 1, 'run.started', 1796083200301648, NULL, NULL, NULL, '{"goal":"The verification"}', 'vtJOr5eblr8VE-Bhy_MSQQ', 'fea2280df0e0e30444677cc57e90e08ef7e70bd1929e7c22d99be312b7649092');
INSERT INTO public.signoff_events VALUES (8, 'verification', 2, 'call.started', 1796083200307454, NULL, 1, NULL, '{"tool":"quote","args":{"order":"B2","amount":30}}', 'Jf5EeQTMxUTaBV3Mgec9bQ', 'b015cd74abf0459fc1bacbab79782de8fd0d320db77ec62afa2743943e88c429');
INSERT INTO public.signoff_events VALUES (9, 'verification', 3, 'review.opened', 1796083200314344, NULL, 1, '6e0327d674ddfa76', '{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}', 'rAbFD9iE5DWNYGFRatRPSw', '0f47d43f27297c0cbc20477d9e0a56219d23a452f2f26564920adcd94e8852e0');
INSERT INTO public.signoff_events VALUES (10, 'verification', 4, 'run.paused', 1796083200314344, NULL, NULL, NULL, '{}', 'E3b3wpXQU71EowDLynb0qQ', '5e8680899ec8c2ed3f9fafb96f3caddcd093669e10e06b829324c330cad48616');
INSERT INTO public.signoff_events VALUES (11, 'question', 1, 'run.started', 1796083200321724, NULL, NULL, NULL, '{"goal":"The question"}', 'dyNjq5InpG8DjxucPcEfDw', '3304784e8cf2535e6c7ec062b3cea9f5383c0d2f94f59c1cd805185bbc4adb13');
INSERT INTO public.signoff_events VALUES (12, 'question', 2, 'review.opened', 1796083200326038, NULL, 1, '51ed986a34c19497', '{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}', '4ahs1s0hZmwLz9yb_VMUbQ', '4d19a60fc51adac3ac7b14ea247db3cc54e74a5dc2a5d3efd3eb6a70a24de9b1');
INSERT INTO public.signoff_events VALUES (13, 'question', 3, 'run.paused', 1796083200326038, NULL, NULL, NULL, '{}', 'n-tXiKuLE_1SLKwloQx9kw', '359f4e35d7b5111153995ce767b96e7d653ed93283d8fef8d44aa7e4ecf88b6a');
INSERT INTO public.signoff_events VALUES (14, 'outcome', 1, 'run.started', 1796083200339182, NULL, NULL, NULL, '{"goal":"The outcome"}', 'bq6Dey7pdw52z5Zedwh0_g', '60e795f858c6a17611b3063e658b92a6518ad7254ba631cebeedac324d22e233');
INSERT INTO public.signoff_events VALUES (15, 'outcome', 2, 'call.started', 1796083200344054, NULL, 1, NULL, '{"tool":"transfer","args":{"order":"D4","amount":40}}', 'aNdPgRUX1jUkDrABebLiIg', '3c3b416b22ed0967579c6da3f69ebde385ee6ca7b8c0b1a77fb7ad8e14c9a2fd');
INSERT INTO public.signoff_events VALUES (16, 'outcome', 3, 'call.unknown', 1796083200349324, NULL, 1, NULL, '{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}', 'IgWlcqmquiBg6Kb1bKXxtA', 'c05016469f5e30d88ecb4163e0782fbede0bc267946338b21c3cefb5a4018424');
INSERT INTO public.signoff_events VALUES (17, 'outcome', 4, 'review.opened', 1796083200349324, NULL, 1, 'fc6d225b01f8765b', '{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}', '-UtBvYHy1U13vj41jR5OCg', '28fc739cbefe552565534166d422438b1a7cc97d86d222dc2266f9b7888d6a45');
INSERT INTO public.signoff_events VALUES (18, 'outcome', 5, 'run.paused', 1796083200349324, NULL, NULL, NULL, '{}', 'npWwHhnXEjRrCCUaqV5NNg', '4b60d6af84b82215ef9d2a05db91ecbca54b3bac67d24a2cb4e2206a0b72d9ac');
INSERT INTO public.signoff_events VALUES (19, 'sample', 1, 'run.started', 1796083200355072, NULL, NULL, NULL, '{"goal":"The sample"}', 'QURL-hbh_zFKtcXUP-K3Fg', '316d581acf33248830148f3be61fb7bc1c2a7aaa2746e08c191deca96547807d');
INSERT INTO public.signoff_events VALUES (20, 'sample', 2, 'call.started', 1796083200357630, NULL, 1, NULL, '{"tool":"invoice","args":{"order":"E5","amount":50}}', 'XKYNEmiWoK80fBNOm5ZmFg', 'acc286a6bb9ea4a84ad462f37318fc2364228983c0c72ddd4d716885d1d22b58');
INSERT INTO public.signoff_events VALUES (21, 'sample', 3, 'call.done', 1796083200365922, NULL, 1, NULL, '{"tool":"invoice"}', '3saBMs0yAoabvXCBwxA7Cg', 'a41bee23297e4deaffad38eeda6bef1eaab4e3d1ada9a558ae618c9e65089eec');
INSERT INTO public.signoff_events VALUES (22, 'sample', 4, 'review.opened', 1796083200365922, NULL, 1, '2371c9ec9df720b3', '{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}', 't555NtknaJR1Ky_TQSndvA', '2aa4279c6cef834b8f9e322710e0ce6598954ae71eb4effff261b3d3b75f984b');
INSERT INTO public.signoff_events VALUES (23, 'sample', 5, 'run.finished', 1796083200369152, NULL, NULL, NULL, '{}', '3uuaxJVgf3sCioWpYHVPtg', '79f4fb16766d2a6afccf39b5c511575837219de22ea67c3fb8932601b4f9186f');
INSERT INTO public.signoff_events VALUES (24, 'approval', 6, 'review.decided', 1796083200374813, 'ana', 2, '23cdcf8df39eb624', '{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}', 'rTrLPOvvSsgf0lzNsbJ2NA', '453f84917147f52e4806a2666aa12f5678de855a30708f85809ffe002b5afa56');
INSERT INTO public.signoff_events VALUES (25, 'approval', 7, 'review.advanced', 1796083200374813, NULL, 2, '23cdcf8df39eb624', '{"reviewers":"finance","stage":2}', 'AZqNcWSGan8f589-MB_6NA', '5de0d3f144427aac1a8e6ee7cfa41ed263a6e9172a45fe7548ec263b1c5ad102');
INSERT INTO public.signoff_events VALUES (26, 'agent', 1, 'run.started', 1796083200387173, NULL, NULL, NULL, '{"goal":"Refund order F6","agent":"support","conversation":"chat"}', 'y-ryRkp7VwwkFLHSoazeYA', '6d948fa4c7974252aee18df224af2fe54aa5ba7e0f03b1cef00fc66c0f9033ad');
INSERT INTO public.signoff_events VALUES (27, 'agent', 2, 'message.added', 1796083200402003, NULL, 2, NULL, '{"role":"assistant"}', 'ajrGDFvOqFY1synvo417tA', 'c173ccf28208977e91cd886fb0e199f64343d5feca0836af4752802ced8bfc18');
INSERT INTO public.signoff_events VALUES (28, 'agent', 3, 'review.opened', 1796083200402003, NULL, 3, '5e873a306a31d2d2', '{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}', '_vxrge7iEKoeuhpqeihI5w', 'd5403aad606113a2a0309e014f573e12a70cff60ffc250db19132de14281217c');
INSERT INTO public.signoff_events VALUES (29, 'agent', 4, 'run.paused', 1796083200402003, NULL, NULL, NULL, '{}', 'D0CH23h0n_lXb071eGFeRA', '407e94b4930aa9e280fca73c76caa1b7b5a4c757b57a055bd90c53d7c224c93f');
INSERT INTO public.signoff_events VALUES (30, 'agent', 5, 'run.guided', 1796083200407422, 'ana', 4, NULL, '{"text":"Be brief","via":"python","priority":0}', 'tCcyWCs74myOOEKh5_CLXA', 'ae9978d33e6005d29796d6f145f34dde006c4cacece7d3ed3ed30ebb80888a31');
INSERT INTO public.signoff_events VALUES (31, 'agent', 6, 'run.held', 1796083200411906, 'ana', NULL, NULL, '{"via":"python"}', 'dY8qEbohySRxD_Ni5JuvCA', 'ca07da72d3338366ed57560825b1dafc99bd58f67036be1bd90d8211f4c1f263');
INSERT INTO public.signoff_keys VALUES ('cce2ab255837b8274c82df8da3f046516096dadee9ff377ce0e86e39fb5b3800', 'sample', 1);
INSERT INTO public.signoff_marks VALUES ('policy-files', '[{"host": "vm", "path": "./policy.yaml", "policy": "911062216b2474fd70155a6a9a62147d"}]');
INSERT INTO public.signoff_marks VALUES ('name-tool/refund', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/invoice', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/quote', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/transfer', '');
INSERT INTO public.signoff_marks VALUES ('name-agent/support', '');
INSERT INTO public.signoff_outbox VALUES (1, 'approval', 1);
INSERT INTO public.signoff_outbox VALUES (2, 'approval', 4);
INSERT INTO public.signoff_outbox VALUES (3, 'approval', 5);
INSERT INTO public.signoff_outbox VALUES (4, 'verification', 1);
INSERT INTO public.signoff_outbox VALUES (5, 'verification', 3);
INSERT INTO public.signoff_outbox VALUES (6, 'verification', 4);
INSERT INTO public.signoff_outbox VALUES (7, 'question', 1);
INSERT INTO public.signoff_outbox VALUES (8, 'question', 2);
INSERT INTO public.signoff_outbox VALUES (9, 'question', 3);
INSERT INTO public.signoff_outbox VALUES (10, 'outcome', 1);
INSERT INTO public.signoff_outbox VALUES (11, 'outcome', 4);
INSERT INTO public.signoff_outbox VALUES (12, 'outcome', 5);
INSERT INTO public.signoff_outbox VALUES (13, 'sample', 1);
INSERT INTO public.signoff_outbox VALUES (14, 'sample', 4);
INSERT INTO public.signoff_outbox VALUES (15, 'sample', 5);
INSERT INTO public.signoff_outbox VALUES (16, 'approval', 6);
INSERT INTO public.signoff_outbox VALUES (17, 'approval', 7);
INSERT INTO public.signoff_outbox VALUES (18, 'agent', 1);
INSERT INTO public.signoff_outbox VALUES (19, 'agent', 3);
INSERT INTO public.signoff_outbox VALUES (20, 'agent', 4);
INSERT INTO public.signoff_outbox VALUES (21, 'agent', 5);
INSERT INTO public.signoff_outbox VALUES (22, 'agent', 6);
INSERT INTO public.signoff_policies VALUES ('911062216b2474fd70155a6a9a62147d', '{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}');
INSERT INTO public.signoff_publications VALUES (1, '911062216b2474fd70155a6a9a62147d', '"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"', false, NULL, 1796083200206178);
INSERT INTO public.signoff_reviews VALUES (2, '6e0327d674ddfa76', 'verification', 1, 'verification', 'pending', NULL, 'quote', 'bd6ed36f902b667ca5cacbde7d338419', '{"order":"B2","amount":30}', NULL, '"quote 30 on B2"', NULL, NULL, NULL, '"The verification"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200314344, 1796688000314344, 1796688000314344, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (3, '51ed986a34c19497', 'question', 1, 'question', 'pending', NULL, 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, NULL, NULL, NULL, '"The question"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200326038, 1796688000326038, 1796688000326038, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (4, 'fc6d225b01f8765b', 'outcome', 1, 'outcome', 'pending', NULL, 'transfer', 'b67cacdd200af73b3138a55116253ea9', '{"order":"D4","amount":40}', NULL, NULL, NULL, NULL, NULL, '"The outcome"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200349324, NULL, NULL, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (5, '2371c9ec9df720b3', 'sample', 1, 'sample', 'pending', NULL, 'invoice', '80bd0139a5574ed278db1223c9ae10cc', '{"order":"E5","amount":50}', NULL, '"invoice 50 on E5"', NULL, NULL, NULL, '"The sample"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200365922, 1796688000365922, 1796688000365922, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (1, '23cdcf8df39eb624', 'approval', 2, 'approval', 'pending', NULL, 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, NULL, NULL, NULL, '"The approval"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 2, 'finance', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]', '[]', '[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.374813Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]', 1796083200282287, 1796688000282287, 1796688000282287, NULL, '["bo"]');
INSERT INTO public.signoff_reviews VALUES (6, '5e873a306a31d2d2', 'agent', 3, 'approval', 'pending', 'support', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"F6","amount":600}', NULL, NULL, NULL, NULL, NULL, '"Refund order F6"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, 'support', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200402003, 1796688000402003, 1796688000402003, NULL, '["ana"]');
INSERT INTO public.signoff_runs VALUES (2, 'verification', 'paused', false, false, NULL, NULL, NULL, NULL, '"The verification"', '"The verification"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 4, '5e8680899ec8c2ed3f9fafb96f3caddcd093669e10e06b829324c330cad48616', NULL, NULL, NULL, NULL, 1796083200301648, 1796083200314344, NULL, NULL, NULL, NULL, false, 0, false, false, 7889912673619489104);
INSERT INTO public.signoff_runs VALUES (3, 'question', 'paused', false, false, NULL, NULL, NULL, NULL, '"The question"', '"The question"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 3, '359f4e35d7b5111153995ce767b96e7d653ed93283d8fef8d44aa7e4ecf88b6a', NULL, NULL, NULL, NULL, 1796083200321724, 1796083200326038, NULL, NULL, NULL, NULL, false, 0, false, false, 7632309149895859914);
INSERT INTO public.signoff_runs VALUES (4, 'outcome', 'paused', false, false, NULL, NULL, NULL, NULL, '"The outcome"', '"The outcome"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '4b60d6af84b82215ef9d2a05db91ecbca54b3bac67d24a2cb4e2206a0b72d9ac', NULL, NULL, NULL, NULL, 1796083200339182, 1796083200349324, NULL, NULL, NULL, NULL, false, 0, false, false, 5428153236326426073);
INSERT INTO public.signoff_runs VALUES (5, 'sample', 'finished', false, false, NULL, NULL, NULL, NULL, '"The sample"', '"The sample"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '79f4fb16766d2a6afccf39b5c511575837219de22ea67c3fb8932601b4f9186f', NULL, NULL, NULL, NULL, 1796083200355072, 1796083200369152, NULL, NULL, NULL, NULL, false, 0, false, false, 5152375540156554466);
INSERT INTO public.signoff_runs VALUES (1, 'approval', 'paused', false, false, NULL, NULL, NULL, NULL, '"The approval"', '"The approval"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 2, 7, '5de0d3f144427aac1a8e6ee7cfa41ed263a6e9172a45fe7548ec263b1c5ad102', NULL, NULL, NULL, NULL, 1796083200262391, 1796083200374813, NULL, NULL, NULL, NULL, false, 0, false, false, 6392312741476978191);
INSERT INTO public.signoff_runs VALUES (6, 'agent', 'paused', true, true, 'agent', NULL, 'support', NULL, '"Refund order F6"', '"Refund order F6"', '[{"text":"Be brief","by":"ana","priority":0}]', 'chat', NULL, NULL, NULL, NULL, '{}', NULL, NULL, 4, 6, 'ca07da72d3338366ed57560825b1dafc99bd58f67036be1bd90d8211f4c1f263', NULL, NULL, 1796083200407422, NULL, 1796083200387173, 1796083200411906, NULL, NULL, NULL, NULL, NULL, 0, false, false, 8946205840565543454);
INSERT INTO public.signoff_settings VALUES (8584519722186850965);
INSERT INTO public.signoff_state VALUES ('', '911062216b2474fd70155a6a9a62147d', NULL, 1, 'b2e3f8496650d0710aaae83f6c80c28a408229db3bbdecd6b8623e770e045b28', 1796083200206178, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 1, 'call', 'ec5df6c492ce6df302c163652a310ba1', NULL, NULL, NULL, 'done', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, '18e88de1acff574a586593528a109a36', '{"order":"订单-1","amount":5}', NULL, NULL, '[]', NULL, NULL, NULL, 1, '816962a6339e324cb393d276', NULL, '"refund 5 on 订单-1"', NULL, false, false, 1796083200271927, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('verification', 1, 'call', '2ec97bfc6cc4a791f7e80ad76aa7abd7', NULL, NULL, NULL, 'waiting', 'quote', 'bd6ed36f902b667ca5cacbde7d338419', false, '7215ae114bfa6d08a4d437a6fd7220e0', '{"order":"B2","amount":30}', NULL, NULL, '[]', NULL, NULL, '6e0327d674ddfa76', 1, 'e9ded57294edecb8c3ecb354', NULL, NULL, NULL, false, false, 1796083200307454, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('question', 1, 'call', 'f873c142f44c2d56320389ec9ec4e824', NULL, NULL, NULL, 'waiting', 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', true, '066f71e5cf77c0f125fc733bcb5f938f', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, '[]', NULL, NULL, '51ed986a34c19497', 0, NULL, NULL, NULL, NULL, false, false, 1796083200326038, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('outcome', 1, 'call', 'd3e109c0022beaf62486439217c7ed0f', NULL, NULL, NULL, 'unknown', 'transfer', 'b67cacdd200af73b3138a55116253ea9', false, 'fb000ea0a943b22af1297f2b2ae3ef36', '{"order":"D4","amount":40}', NULL, NULL, '[]', NULL, NULL, 'fc6d225b01f8765b', 1, '2531bce7e2b378222f1e517c', NULL, NULL, NULL, false, false, 1796083200344054, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('sample', 1, 'call', 'fa81638e1558254e86c5d97223342786', NULL, NULL, NULL, 'done', 'invoice', '80bd0139a5574ed278db1223c9ae10cc', false, '7b5a426f387af914581dc6facf9cabad', '{"order":"E5","amount":50}', NULL, NULL, '[]', NULL, NULL, NULL, 1, '60971a6f4651b876a9977baa', NULL, '"invoice 50 on E5"', NULL, false, false, 1796083200357630, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 2, 'call', 'c7a0602255142e2dd2d6dbb5fd2795dd', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'ab1519dc59eca87e0d1594bc3f56814d', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, '[]', NULL, NULL, '23cdcf8df39eb624', 0, NULL, NULL, NULL, NULL, false, false, 1796083200282287, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 1, 'message', 'goal', NULL, '{"role":"user","content":"Refund order F6"}', NULL, NULL, NULL, NULL, false, NULL, '{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200387173, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 2, 'message', 'reply1', NULL, '{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}', NULL, NULL, NULL, NULL, false, NULL, '{}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200402003, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 3, 'call', '2.0', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'f490c336154d1d9e6698a974e0140cce', '{"order":"F6","amount":600}', NULL, NULL, '[]', NULL, NULL, '5e873a306a31d2d2', 0, NULL, NULL, NULL, NULL, false, false, 1796083200402003, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 4, 'message', NULL, NULL, '{"role":"user","content":"Be brief"}', 'ana', NULL, NULL, NULL, false, NULL, '{"note":"guidance","priority":0,"source":null}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200407422, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_tools VALUES ('2c9d9bab0fe160ff8ad640d78e74a8f6', 'refund', '{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200271927);
INSERT INTO public.signoff_tools VALUES ('bd6ed36f902b667ca5cacbde7d338419', 'quote', '{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200307454);
INSERT INTO public.signoff_tools VALUES ('bc259b8e06fb9e14469c83455ebcacc9', 'ask_person', '{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}', 1796083200326038);
INSERT INTO public.signoff_tools VALUES ('b67cacdd200af73b3138a55116253ea9', 'transfer', '{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200344054);
INSERT INTO public.signoff_tools VALUES ('80bd0139a5574ed278db1223c9ae10cc', 'invoice', '{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}', 1796083200357630);
INSERT INTO public.signoff_version VALUES ('0002');
SELECT pg_catalog.setval('public.signoff_deliveries_seq_seq', 1, false);
SELECT pg_catalog.setval('public.signoff_events_id_seq', 31, true);
SELECT pg_catalog.setval('public.signoff_grants_seq_seq', 1, false);
SELECT pg_catalog.setval('public.signoff_outbox_id_seq', 22, true);
SELECT pg_catalog.setval('public.signoff_publications_seq_seq', 1, true);
SELECT pg_catalog.setval('public.signoff_reviews_seq_seq', 6, true);
SELECT pg_catalog.setval('public.signoff_runs_seq_seq', 6, true);
ALTER TABLE ONLY public.signoff_absences
    ADD CONSTRAINT signoff_absences_pkey PRIMARY KEY (person);
ALTER TABLE ONLY public.signoff_held_agents
    ADD CONSTRAINT signoff_brakes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_cards
    ADD CONSTRAINT signoff_cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_channels
    ADD CONSTRAINT signoff_channels_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_credentials
    ADD CONSTRAINT signoff_credentials_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.signoff_credentials
    ADD CONSTRAINT signoff_credentials_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_deliveries
    ADD CONSTRAINT signoff_deliveries_id_key UNIQUE (id);
ALTER TABLE ONLY public.signoff_deliveries
    ADD CONSTRAINT signoff_deliveries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.signoff_embeddings
    ADD CONSTRAINT signoff_embeddings_pkey PRIMARY KEY (run_id, step);
ALTER TABLE ONLY public.signoff_events
    ADD CONSTRAINT signoff_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_grants
    ADD CONSTRAINT signoff_grants_id_key UNIQUE (id);
ALTER TABLE ONLY public.signoff_grants
    ADD CONSTRAINT signoff_grants_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.signoff_handovers
    ADD CONSTRAINT signoff_handovers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_keys
    ADD CONSTRAINT signoff_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_links
    ADD CONSTRAINT signoff_links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_marks
    ADD CONSTRAINT signoff_marks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_memberships
    ADD CONSTRAINT signoff_memberships_pkey PRIMARY KEY (group_name, user_id);
ALTER TABLE ONLY public.signoff_outbox
    ADD CONSTRAINT signoff_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_policies
    ADD CONSTRAINT signoff_policies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_publications
    ADD CONSTRAINT signoff_publications_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.signoff_receipts
    ADD CONSTRAINT signoff_receipts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_reviews
    ADD CONSTRAINT signoff_reviews_id_key UNIQUE (id);
ALTER TABLE ONLY public.signoff_reviews
    ADD CONSTRAINT signoff_reviews_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.signoff_risk_models
    ADD CONSTRAINT signoff_risk_models_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_runs
    ADD CONSTRAINT signoff_runs_id_key UNIQUE (id);
ALTER TABLE ONLY public.signoff_runs
    ADD CONSTRAINT signoff_runs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.signoff_saved
    ADD CONSTRAINT signoff_saved_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.signoff_signing_keys
    ADD CONSTRAINT signoff_signing_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_state
    ADD CONSTRAINT signoff_state_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_steps
    ADD CONSTRAINT signoff_steps_pkey PRIMARY KEY (run_id, number);
ALTER TABLE ONLY public.signoff_tools
    ADD CONSTRAINT signoff_tools_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_users
    ADD CONSTRAINT signoff_users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.signoff_version
    ADD CONSTRAINT signoff_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.signoff_workers
    ADD CONSTRAINT signoff_workers_pkey PRIMARY KEY (agent, id);
CREATE INDEX signoff_cards_review ON public.signoff_cards USING btree (review_id);
CREATE INDEX signoff_credentials_user ON public.signoff_credentials USING btree (user_id);
CREATE INDEX signoff_deliveries_due ON public.signoff_deliveries USING btree (channel, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX signoff_deliveries_review ON public.signoff_deliveries USING btree (review_id) WHERE (review_id IS NOT NULL);
CREATE INDEX signoff_deliveries_run ON public.signoff_deliveries USING btree (run_id);
CREATE INDEX signoff_deliveries_status ON public.signoff_deliveries USING btree (status, channel, seq);
CREATE UNIQUE INDEX signoff_events_chain ON public.signoff_events USING btree (run_id, number);
CREATE INDEX signoff_grants_conversation ON public.signoff_grants USING btree (conversation, tool);
CREATE INDEX signoff_handovers_due ON public.signoff_handovers USING btree (channel, check_at) WHERE (check_at IS NOT NULL);
CREATE INDEX signoff_handovers_instance ON public.signoff_handovers USING btree (instance);
CREATE INDEX signoff_handovers_review ON public.signoff_handovers USING btree (review_id);
CREATE INDEX signoff_memberships_folded ON public.signoff_memberships USING btree (folded);
CREATE INDEX signoff_memberships_user ON public.signoff_memberships USING btree (user_id);
CREATE INDEX signoff_reviews_asked ON public.signoff_reviews USING btree (agent, ask_at) WHERE (ask_at IS NOT NULL);
CREATE INDEX signoff_reviews_assignee ON public.signoff_reviews USING btree (assignee, status) WHERE (assignee IS NOT NULL);
CREATE INDEX signoff_reviews_closed ON public.signoff_reviews USING btree (closed_at, seq) WHERE (closed_at IS NOT NULL);
CREATE INDEX signoff_reviews_due ON public.signoff_reviews USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON public.signoff_reviews USING btree (run_id, step) WHERE ((status = 'pending'::text) AND (kind <> 'sample'::text));
CREATE INDEX signoff_reviews_precedents ON public.signoff_reviews USING btree (tool, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX signoff_reviews_run ON public.signoff_reviews USING btree (run_id, seq);
CREATE INDEX signoff_reviews_status ON public.signoff_reviews USING btree (status, seq);
CREATE INDEX signoff_runs_conversation ON public.signoff_runs USING btree (conversation, seq) WHERE (conversation IS NOT NULL);
CREATE INDEX signoff_runs_leased ON public.signoff_runs USING btree (agent, lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX signoff_runs_parent ON public.signoff_runs USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX signoff_runs_status ON public.signoff_runs USING btree (status, seq);
CREATE INDEX signoff_runs_waking ON public.signoff_runs USING btree (agent, wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX signoff_steps_calls ON public.signoff_steps USING btree (tool, created_at, review_id, run_id) WHERE (tool IS NOT NULL);
CREATE INDEX signoff_steps_claimed ON public.signoff_steps USING btree (claim_until) WHERE (claim_until IS NOT NULL);
CREATE UNIQUE INDEX signoff_steps_key ON public.signoff_steps USING btree (run_id, key) WHERE (key IS NOT NULL);
CREATE UNIQUE INDEX signoff_users_subject ON public.signoff_users USING btree (subject) WHERE (subject IS NOT NULL);
ALTER TABLE ONLY public.signoff_credentials
    ADD CONSTRAINT signoff_credentials_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.signoff_users(id);
ALTER TABLE ONLY public.signoff_memberships
    ADD CONSTRAINT signoff_memberships_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.signoff_users(id);
ALTER TABLE ONLY public.signoff_reviews
    ADD CONSTRAINT signoff_reviews_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.signoff_runs(id);
ALTER TABLE ONLY public.signoff_saved
    ADD CONSTRAINT signoff_saved_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.signoff_runs(id);
ALTER TABLE ONLY public.signoff_steps
    ADD CONSTRAINT signoff_steps_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.signoff_runs(id);
