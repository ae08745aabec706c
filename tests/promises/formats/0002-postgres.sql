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
    revoked_at bigint,
    application boolean DEFAULT false NOT NULL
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
    revoked_by text,
    role text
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
    asked text,
    for_requester boolean DEFAULT false NOT NULL,
    withdrawn_by text,
    since text,
    tenant text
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
    resume_at bigint,
    erased_at bigint,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    unread text,
    abilities text,
    tools text,
    rewinds text,
    reads_goal boolean,
    state_version integer DEFAULT 1 NOT NULL,
    returns text,
    has_children boolean DEFAULT false NOT NULL,
    watched boolean DEFAULT false NOT NULL,
    version bigint DEFAULT '0'::bigint NOT NULL,
    tenant text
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
    native text,
    tenant text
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
INSERT INTO public.signoff_events VALUES (1, '', 1, 'policy.published', 1796083200131353, NULL, NULL, NULL, '{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}', 'K8wPIFP1lG4WwIhKx7Jdtw', '78d6d39148f1e81419f123aaef47d21d9bdc7d29ca9dd36e8cb9b1e866aac3f6');
INSERT INTO public.signoff_events VALUES (2, 'approval', 1, 'run.started', 1796083200158896, NULL, NULL, NULL, '{"goal":"The approval"}', 'sTYDHnpKEYzHkx--LyAltQ', '04dfc9a9378d4c800c38bb15b3c97ab3a676adf6e90c61d57da64284771ea305');
INSERT INTO public.signoff_events VALUES (3, 'approval', 2, 'call.started', 1796083200163722, NULL, 1, NULL, '{"tool":"refund","args":{"order":"订单-1","amount":5}}', '7imPDpSU9wKwC1x4De5cBQ', 'f31c4a2ab9e378779544c601d89d8bc8acf7c19775e96a35a331b64e96b9e042');
INSERT INTO public.signoff_events VALUES (4, 'approval', 3, 'call.done', 1796083200169101, NULL, 1, NULL, '{"tool":"refund"}', 'xVkorJJBJSUtlbu6g5BRKQ', 'd1b597ea3d4eb392543521f2bdde48386d3cbb51b1aa9fda897cd643bea34282');
INSERT INTO public.signoff_events VALUES (5, 'approval', 4, 'review.opened', 1796083200170997, NULL, 2, '60173e55b8bb4e75', '{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}', 'HVVxaa1esTDJZll-SS1KLw', 'd9c1784b4df1099f56fb77a39d737928002a6a7c8981a5b386a8b7639a742a4d');
INSERT INTO public.signoff_events VALUES (6, 'approval', 5, 'run.paused', 1796083200170997, NULL, NULL, NULL, '{}', 'RPu8BX_OV1WcRzsV7I8HlQ', '53c8efb75c46f265af6cc9c30985f3d2b7469c60ce02a6861de0c02eecc53b11');
INSERT INTO public.signoff_events VALUES (7, 'verification', 1, 'run.started', 1796083200181738, NULL, NULL, NULL, '{"goal":"The verification"}', 'aDQUsUkyWydtRtb4bgvwgw', '463c860f8cff76cb694ca032c96a528d97ea576315f5c3ed312e9b8204a46acc');
INSERT INTO public.signoff_events VALUES (8, 'verification', 2, 'call.started', 1796083200183924, NULL, 1, NULL, '{"tool":"quote","args":{"order":"B2","amount":30}}', 'MAdEX9Q5TGr3nzpXdwYiGg', 'ee197efafeea14dc3d5948e4c30c8d45839a41f85c2678cfd85669dbebf39901');
INSERT INTO public.signoff_events VALUES (9, 'verification', 3, 'review.opened', 1796083200186090, NULL, 1, '05924b003c3a3c3f', '{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}', 'wKu2ICOjM2sw6mbDRciJsQ', '36c25ed24806f7defa93512dde3a2d86c4265996ef64bdc994d97d34bcebdab3');
INSERT INTO public.signoff_events VALUES (10, 'verification', 4, 'run.paused', 1796083200186090, NULL, NULL, NULL, '{}', 'NcPwDI0wHXGXr2ft_LDL3A', '22de8c0b85db5dfe2a5fd65a77bd43c348d49c2bc463a8280ed909fcbb547dc9');
INSERT INTO public.signoff_events VALUES (11, 'question', 1, 'run.started', 1796083200189483, NULL, NULL, NULL, '{"goal":"The question"}', 'NpxkP7tAs06rSaTliu51kA', '0f1f0f2f3b0d97d6eae2cee482b9f7b0058cd7f6384388977bfdff6e52dae703');
INSERT INTO public.signoff_events VALUES (12, 'question', 2, 'review.opened', 1796083200190812, NULL, 1, '4a458df974616e9f', '{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}', 'j7YJjr2UaMs9eFfactjiHw', 'dc6f5ac44fbdc962aa792c6c9b03a8437f5cec31957ac2bb1c1c20dd9c0b47ae');
INSERT INTO public.signoff_events VALUES (13, 'question', 3, 'run.paused', 1796083200190812, NULL, NULL, NULL, '{}', 'pwmhcvLAw_9k69elXbKgzQ', '4639328273a10d50bf96c41ea1c172afc638e485defb53b9738b1598381eb43d');
INSERT INTO public.signoff_events VALUES (14, 'outcome', 1, 'run.started', 1796083200198677, NULL, NULL, NULL, '{"goal":"The outcome"}', 'SbF5iW4v5ns0_3IjiN9fvA', '0b451b12e7a844dc10ff3fa3fde95d2c43b07a0e3e728153f80e912bc1f29cc7');
INSERT INTO public.signoff_events VALUES (15, 'outcome', 2, 'call.started', 1796083200201563, NULL, 1, NULL, '{"tool":"transfer","args":{"order":"D4","amount":40}}', 'yfVyXUzoJoNeo7y64FepOQ', '575cac4c29624f085d26ef7e997fb39f2374ff8294d9b3477e0a6a9db1e8dbd0');
INSERT INTO public.signoff_events VALUES (16, 'outcome', 3, 'call.unknown', 1796083200205438, NULL, 1, NULL, '{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}', '9d_6jnI0twXQ6fdm0_X4Ag', 'a6f37eca7747c70a002c4e1ff987f5ebe610454fa25e04bf613a536d9c7d989c');
INSERT INTO public.signoff_events VALUES (17, 'outcome', 4, 'review.opened', 1796083200205438, NULL, 1, 'abd3bcebc5c87af2', '{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}', 'Qu27dgluE2fuo6YJtFukIg', '91f57b42c1dbf02018bb49d5d7271796bec51ef5bdd018f578e8d40a61992dd0');
INSERT INTO public.signoff_events VALUES (18, 'outcome', 5, 'run.paused', 1796083200205438, NULL, NULL, NULL, '{}', 'xyH363rJ3OqcSYA9ZpBB9A', '00ba40c46f97e3d0f4690d55538de3cfa52ef5a394583b1872c6c11904b37599');
INSERT INTO public.signoff_events VALUES (19, 'sample', 1, 'run.started', 1796083200209333, NULL, NULL, NULL, '{"goal":"The sample"}', 'cVnDaTXPwnV5qmkIjCMMxQ', '0b786a9532105ddeb0615dfac0e4c7cc98cb85d463eacd52f747aaffb94786c0');
INSERT INTO public.signoff_events VALUES (20, 'sample', 2, 'call.started', 1796083200211795, NULL, 1, NULL, '{"tool":"invoice","args":{"order":"E5","amount":50}}', 'zqMIMquzQ-bzZ5bi__BR7g', 'bf31c7718962cdaf75a31c0529cd68724b9568cbb643c0276285da262700e8a3');
INSERT INTO public.signoff_events VALUES (21, 'sample', 3, 'call.done', 1796083200216843, NULL, 1, NULL, '{"tool":"invoice"}', 'L9W-eeH8OxMYOMbicLjiJA', 'ced24f95c91b5f25dedec9d0e33dc50e51e81faaa4e69656d8d7c98f66c95b22');
INSERT INTO public.signoff_events VALUES (22, 'sample', 4, 'review.opened', 1796083200216843, NULL, 1, '1a40ae1e22031d65', '{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}', 'GbB-lstlxb41B2ISZxt2Eg', '567920759e5d24da0c0f7bfa74389c50e59e64985f87aeb54568b441ee616be4');
INSERT INTO public.signoff_events VALUES (23, 'sample', 5, 'run.finished', 1796083200219548, NULL, NULL, NULL, '{}', 'Utp9mqKMVQ94njYBJESY0Q', '9579e18278182ae7ad047c1a0bd2a03d1879d3a3ebd734755a22c30322bbb3cb');
INSERT INTO public.signoff_events VALUES (24, 'approval', 6, 'review.decided', 1796083200222100, 'ana', 2, '60173e55b8bb4e75', '{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}', 'zovmUm_w8MeDp6nx7ZYmVA', 'be14ccd8a72ced085d35ea037a16d81ecb74b2d363d03933bfc26d8aca5cdcf1');
INSERT INTO public.signoff_events VALUES (25, 'approval', 7, 'review.advanced', 1796083200222100, NULL, 2, '60173e55b8bb4e75', '{"reviewers":"finance","stage":2}', 'u9sI6fumHoSJXQvnskivxQ', '2088f17956064b87b4ad95e813c83fb4ca2d1866de21f8b1c29f63f69931909d');
INSERT INTO public.signoff_events VALUES (26, 'agent', 1, 'run.started', 1796083200229221, NULL, NULL, NULL, '{"goal":"Refund order F6","agent":"support","conversation":"chat"}', '8WHlYGfmE_g3fBWawRbFCw', '7121dd7f8d6a1be5c7d3c995e4e51bf3410fab7c3a6761661a98fef70094d82a');
INSERT INTO public.signoff_events VALUES (27, 'agent', 2, 'message.added', 1796083200234146, NULL, 2, NULL, '{"role":"assistant"}', 'Yc-2ysMP8C-4V3alj24Efg', '7d25f4628e50ada7b832eca38ed6fabfe13419206bf7fb7049b90897147cb926');
INSERT INTO public.signoff_events VALUES (28, 'agent', 3, 'review.opened', 1796083200234146, NULL, 3, '97f12d6daf2206f9', '{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}', 'GCyGEpoH4ZnEJs7pNDxggA', '4c8cc345d2d3b343cfa20ecf4616ed009fbb114d09dc0ca5fa0e4a2ed77ae8a2');
INSERT INTO public.signoff_events VALUES (29, 'agent', 4, 'run.paused', 1796083200234146, NULL, NULL, NULL, '{}', 'gnwQjnL2P4viz2OJR-T2Tg', 'a34b177566861be4cd1183362635db52005151d688988c93494338d22389c30d');
INSERT INTO public.signoff_events VALUES (30, 'agent', 5, 'run.guided', 1796083200237618, 'ana', 4, NULL, '{"text":"Be brief","via":"python","priority":0}', 'Fcc2bbisxm1MMVwjTyJ0iA', 'e21edb2eeea59889421c84f17b269450bbbfcd37c8b48824814fff810dd41b02');
INSERT INTO public.signoff_events VALUES (31, 'agent', 6, 'run.held', 1796083200241628, 'ana', NULL, NULL, '{"via":"python"}', 'PcfvKKlqr5EfslqNOpe-Og', 'b54d537e805fbe10889808ed82410791361db473585e0cbe66e612b2a290bc7b');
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
INSERT INTO public.signoff_publications VALUES (1, '911062216b2474fd70155a6a9a62147d', '"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"', false, NULL, 1796083200131353);
INSERT INTO public.signoff_reviews VALUES (2, '05924b003c3a3c3f', 'verification', 1, 'verification', 'pending', NULL, 'quote', 'bd6ed36f902b667ca5cacbde7d338419', '{"order":"B2","amount":30}', NULL, '"quote 30 on B2"', NULL, NULL, NULL, '"The verification"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200186090, 1796688000186090, 1796688000186090, NULL, '[]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (3, '4a458df974616e9f', 'question', 1, 'question', 'pending', NULL, 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, NULL, NULL, NULL, '"The question"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200190812, 1796688000190812, 1796688000190812, NULL, '[]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (4, 'abd3bcebc5c87af2', 'outcome', 1, 'outcome', 'pending', NULL, 'transfer', 'b67cacdd200af73b3138a55116253ea9', '{"order":"D4","amount":40}', NULL, NULL, NULL, NULL, NULL, '"The outcome"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200205438, NULL, NULL, NULL, '[]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (5, '1a40ae1e22031d65', 'sample', 1, 'sample', 'pending', NULL, 'invoice', '80bd0139a5574ed278db1223c9ae10cc', '{"order":"E5","amount":50}', NULL, '"invoice 50 on E5"', NULL, NULL, NULL, '"The sample"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200216843, 1796688000216843, 1796688000216843, NULL, '[]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (1, '60173e55b8bb4e75', 'approval', 2, 'approval', 'pending', NULL, 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, NULL, NULL, NULL, '"The approval"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 2, 'finance', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]', '[]', '[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.222100Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"requester":false,"void":false}]', 1796083200170997, 1796688000170997, 1796688000170997, NULL, '["bo"]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (6, '97f12d6daf2206f9', 'agent', 3, 'approval', 'pending', 'support', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"F6","amount":600}', NULL, NULL, NULL, NULL, NULL, '"Refund order F6"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, 'support', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200234146, 1796688000234146, 1796688000234146, NULL, '["ana"]', false, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (2, 'verification', 'paused', false, false, NULL, NULL, NULL, NULL, '"The verification"', '"The verification"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 4, '22de8c0b85db5dfe2a5fd65a77bd43c348d49c2bc463a8280ed909fcbb547dc9', NULL, NULL, NULL, NULL, 1796083200181738, 1796083200186090, NULL, NULL, NULL, NULL, false, 0, NULL, false, false, 4677113860833992808, NULL);
INSERT INTO public.signoff_runs VALUES (3, 'question', 'paused', false, false, NULL, NULL, NULL, NULL, '"The question"', '"The question"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 3, '4639328273a10d50bf96c41ea1c172afc638e485defb53b9738b1598381eb43d', NULL, NULL, NULL, NULL, 1796083200189483, 1796083200190812, NULL, NULL, NULL, NULL, false, 0, NULL, false, false, 8460418335684040936, NULL);
INSERT INTO public.signoff_runs VALUES (4, 'outcome', 'paused', false, false, NULL, NULL, NULL, NULL, '"The outcome"', '"The outcome"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '00ba40c46f97e3d0f4690d55538de3cfa52ef5a394583b1872c6c11904b37599', NULL, NULL, NULL, NULL, 1796083200198677, 1796083200205438, NULL, NULL, NULL, NULL, false, 0, NULL, false, false, 6321130589081247171, NULL);
INSERT INTO public.signoff_runs VALUES (5, 'sample', 'finished', false, false, NULL, NULL, NULL, NULL, '"The sample"', '"The sample"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '9579e18278182ae7ad047c1a0bd2a03d1879d3a3ebd734755a22c30322bbb3cb', NULL, NULL, NULL, NULL, 1796083200209333, 1796083200219548, NULL, NULL, NULL, NULL, false, 0, NULL, false, false, 6899189962550704828, NULL);
INSERT INTO public.signoff_runs VALUES (1, 'approval', 'paused', false, false, NULL, NULL, NULL, NULL, '"The approval"', '"The approval"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 2, 7, '2088f17956064b87b4ad95e813c83fb4ca2d1866de21f8b1c29f63f69931909d', NULL, NULL, NULL, NULL, 1796083200158896, 1796083200222100, NULL, NULL, NULL, NULL, false, 0, NULL, false, false, 5058678949551661863, NULL);
INSERT INTO public.signoff_runs VALUES (6, 'agent', 'paused', true, true, 'agent', NULL, 'support', NULL, '"Refund order F6"', '"Refund order F6"', '[{"text":"Be brief","by":"ana","priority":0}]', 'chat', NULL, NULL, NULL, NULL, '{}', NULL, NULL, 4, 6, 'b54d537e805fbe10889808ed82410791361db473585e0cbe66e612b2a290bc7b', NULL, NULL, 1796083200237618, NULL, 1796083200229221, 1796083200241628, NULL, NULL, NULL, NULL, NULL, 0, NULL, false, false, 6536363058139893311, NULL);
INSERT INTO public.signoff_settings VALUES (6281279822581493025);
INSERT INTO public.signoff_state VALUES ('', '911062216b2474fd70155a6a9a62147d', NULL, 1, '78d6d39148f1e81419f123aaef47d21d9bdc7d29ca9dd36e8cb9b1e866aac3f6', 1796083200131353, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 1, 'call', 'ec5df6c492ce6df302c163652a310ba1', NULL, NULL, NULL, 'done', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, '18e88de1acff574a586593528a109a36', '{"order":"订单-1","amount":5}', NULL, NULL, '[]', NULL, NULL, NULL, 1, '2fc9d53f0c45e367958c1618', NULL, '"refund 5 on 订单-1"', NULL, false, false, 1796083200163722, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('verification', 1, 'call', '2ec97bfc6cc4a791f7e80ad76aa7abd7', NULL, NULL, NULL, 'waiting', 'quote', 'bd6ed36f902b667ca5cacbde7d338419', false, '7215ae114bfa6d08a4d437a6fd7220e0', '{"order":"B2","amount":30}', NULL, NULL, '[]', NULL, NULL, '05924b003c3a3c3f', 1, 'b8727700068b32c01813bab2', NULL, NULL, NULL, false, false, 1796083200183924, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('question', 1, 'call', 'f873c142f44c2d56320389ec9ec4e824', NULL, NULL, NULL, 'waiting', 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', true, '066f71e5cf77c0f125fc733bcb5f938f', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, '[]', NULL, NULL, '4a458df974616e9f', 0, NULL, NULL, NULL, NULL, false, false, 1796083200190812, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('outcome', 1, 'call', 'd3e109c0022beaf62486439217c7ed0f', NULL, NULL, NULL, 'unknown', 'transfer', 'b67cacdd200af73b3138a55116253ea9', false, 'fb000ea0a943b22af1297f2b2ae3ef36', '{"order":"D4","amount":40}', NULL, NULL, '[]', NULL, NULL, 'abd3bcebc5c87af2', 1, 'fd91e3a873d52b22d0719a46', NULL, NULL, NULL, false, false, 1796083200201563, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('sample', 1, 'call', 'fa81638e1558254e86c5d97223342786', NULL, NULL, NULL, 'done', 'invoice', '80bd0139a5574ed278db1223c9ae10cc', false, '7b5a426f387af914581dc6facf9cabad', '{"order":"E5","amount":50}', NULL, NULL, '[]', NULL, NULL, NULL, 1, '16c15cb6241cb1aecbe3eddf', NULL, '"invoice 50 on E5"', NULL, false, false, 1796083200211795, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 2, 'call', 'c7a0602255142e2dd2d6dbb5fd2795dd', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'ab1519dc59eca87e0d1594bc3f56814d', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, '[]', NULL, NULL, '60173e55b8bb4e75', 0, NULL, NULL, NULL, NULL, false, false, 1796083200170997, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 1, 'message', 'goal', NULL, '{"role":"user","content":"Refund order F6"}', NULL, NULL, NULL, NULL, false, NULL, '{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200229221, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 2, 'message', 'reply1', NULL, '{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}', NULL, NULL, NULL, NULL, false, NULL, '{}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200234146, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 3, 'call', '2.0', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'f490c336154d1d9e6698a974e0140cce', '{"order":"F6","amount":600}', NULL, NULL, '[]', NULL, NULL, '97f12d6daf2206f9', 0, NULL, NULL, NULL, NULL, false, false, 1796083200234146, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 4, 'message', NULL, NULL, '{"role":"user","content":"Be brief"}', 'ana', NULL, NULL, NULL, false, NULL, '{"note":"guidance","priority":0,"source":null}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200237618, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_tools VALUES ('2c9d9bab0fe160ff8ad640d78e74a8f6', 'refund', '{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200163722);
INSERT INTO public.signoff_tools VALUES ('bd6ed36f902b667ca5cacbde7d338419', 'quote', '{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200183924);
INSERT INTO public.signoff_tools VALUES ('bc259b8e06fb9e14469c83455ebcacc9', 'ask_person', '{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}', 1796083200190812);
INSERT INTO public.signoff_tools VALUES ('b67cacdd200af73b3138a55116253ea9', 'transfer', '{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200201563);
INSERT INTO public.signoff_tools VALUES ('80bd0139a5574ed278db1223c9ae10cc', 'invoice', '{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}', 1796083200211795);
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
CREATE INDEX signoff_reviews_tenant ON public.signoff_reviews USING btree (tenant, tool, closed_at) WHERE (tenant IS NOT NULL);
CREATE INDEX signoff_runs_conversation ON public.signoff_runs USING btree (conversation, seq) WHERE (conversation IS NOT NULL);
CREATE INDEX signoff_runs_leased ON public.signoff_runs USING btree (agent, lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX signoff_runs_parent ON public.signoff_runs USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX signoff_runs_status ON public.signoff_runs USING btree (status, seq);
CREATE INDEX signoff_runs_waking ON public.signoff_runs USING btree (agent, resume_at) WHERE (resume_at IS NOT NULL);
CREATE INDEX signoff_steps_calls ON public.signoff_steps USING btree (tool, created_at, review_id, run_id) WHERE (tool IS NOT NULL);
CREATE INDEX signoff_steps_claimed ON public.signoff_steps USING btree (claim_until) WHERE (claim_until IS NOT NULL);
CREATE UNIQUE INDEX signoff_steps_key ON public.signoff_steps USING btree (run_id, key) WHERE (key IS NOT NULL);
CREATE INDEX signoff_steps_tenant ON public.signoff_steps USING btree (tenant, tool, created_at) WHERE (tenant IS NOT NULL);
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
