SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.signoff_absences (
    person text NOT NULL,
    until bigint NOT NULL,
    stand_in text,
    actor text NOT NULL
);
CREATE TABLE public.signoff_brakes (
    id text NOT NULL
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
    user_id text NOT NULL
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
    terms text NOT NULL,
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
    closed_at bigint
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
    rewinds text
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
INSERT INTO public.signoff_events VALUES (1, '', 1, 'policy.published', 1796083200173751, NULL, NULL, NULL, '{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}', 'PqoRW6i0ZiNypYLiz-gxjg', 'aeb89ce70b6df405b91bb23f574e21c11440732e3bcc94629911917018033f85');
INSERT INTO public.signoff_events VALUES (2, 'approval', 1, 'run.started', 1796083200212938, NULL, NULL, NULL, '{"goal":"The approval"}', 'B-HxvTXWP1VxVUcWDyNLHQ', '298e2a02fa9408b9f269c4ad3682edbc20567d85e79e9e66465b9f7b58acf3b3');
INSERT INTO public.signoff_events VALUES (3, 'approval', 2, 'call.started', 1796083200227058, NULL, 1, NULL, '{"tool":"refund","args":{"order":"订单-1","amount":5}}', 'L7bqvkbQXCn959sweqFiBw', '7cd0c3cf8aba29f7c483301bfbaf8ab08f9131b73addb59590d716a124f71723');
INSERT INTO public.signoff_events VALUES (4, 'approval', 3, 'call.done', 1796083200233981, NULL, 1, NULL, '{"tool":"refund"}', 'um5ohxclTc5uUZ4cK6q1Qw', '4bbe83b5f23338ace688143544390adf2428cbbb97f7d9026bd488eec48ddce3');
INSERT INTO public.signoff_events VALUES (5, 'approval', 4, 'review.opened', 1796083200236872, NULL, 2, 'd1ab2df9736244e6', '{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}', 'iK4NbUmViYfHx16yu9WHCw', '5eea77f1ef409c5de6b26af2c6516fe8a0362f5538e3dea3992e9347ed772d8c');
INSERT INTO public.signoff_events VALUES (6, 'approval', 5, 'run.paused', 1796083200236872, NULL, NULL, NULL, '{}', 'deNWh1dn-EtjZafywBBJiA', '2564e3972576ebb0f821bcb65550c0e8992eda97dec8c776d5409f2597e05750');
INSERT INTO public.signoff_events VALUES (7, 'verification', 1, 'run.started', 1796083200246754, NULL, NULL, NULL, '{"goal":"The verification"}', 't-IGY6F_wunA5rQllkBzeQ', '74e24c73bb91e99839f7f69540acbbbcad133cd9e18498729ffafb8057f632b8');
INSERT INTO public.signoff_events VALUES (8, 'verification', 2, 'call.started', 1796083200249678, NULL, 1, NULL, '{"tool":"quote","args":{"order":"B2","amount":30}}', 'gwAHS5sJfd6TvIBbuA59MA', '2a61a9af8d7a1b20320e09717eb23e6ae9a6a8e9f024dccb0a9dbe01fb7d969b');
INSERT INTO public.signoff_events VALUES (9, 'verification', 3, 'review.opened', 1796083200251444, NULL, 1, 'ade09c0736a98266', '{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}', 'Rm7F2LKy78bSDYU9QU3bZA', 'da0474975fac392147a5aaae94a2478c097fa609fef840bb99f223a3102cfb36');
INSERT INTO public.signoff_events VALUES (10, 'verification', 4, 'run.paused', 1796083200251444, NULL, NULL, NULL, '{}', 'BuKY0u4fjqSO2Bkg1wc7CQ', '2ea4a8e3cf7e7aec10996dda9b03a12024c02728d2f9984648db19f643e093c2');
INSERT INTO public.signoff_events VALUES (11, 'question', 1, 'run.started', 1796083200255263, NULL, NULL, NULL, '{"goal":"The question"}', 'HVrdI94HrdesdylerEbtkg', '7d9187d205be0b37215f0405471d137b945b3de64866d28c5d641abc560e0939');
INSERT INTO public.signoff_events VALUES (12, 'question', 2, 'review.opened', 1796083200257339, NULL, 1, '3620cf6c4c27cd07', '{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}', '2c-oLLnC2So2A6jSMPlIjg', 'e54b18b5671a1ff0fe2d054ebb2bb497c7d944d2293a1c3ab5025510d8e6de64');
INSERT INTO public.signoff_events VALUES (13, 'question', 3, 'run.paused', 1796083200257339, NULL, NULL, NULL, '{}', 'EmLd5Cccybnvow_IIBIa6g', '59b45972545d7adf3d827dc03ef2915e37cf76beb651ce8fac3bc8949a3c1df5');
INSERT INTO public.signoff_events VALUES (14, 'outcome', 1, 'run.started', 1796083200262721, NULL, NULL, NULL, '{"goal":"The outcome"}', 'Eo4DrQQgPhEVXtT4sb4nAw', '0da92f0f9a231c752ffb143bf1c523b2dff202caacb2ab186f5cf8b72fc40522');
INSERT INTO public.signoff_events VALUES (15, 'outcome', 2, 'call.started', 1796083200265423, NULL, 1, NULL, '{"tool":"transfer","args":{"order":"D4","amount":40}}', '_1smSbqpoGns7bOLRVlQ4g', 'c96415362eb1d4739f889ebcb2f77466f9456168262cba097b802c0d82618507');
INSERT INTO public.signoff_events VALUES (16, 'outcome', 3, 'call.unknown', 1796083200267081, NULL, 1, NULL, '{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}', 'pNqN1TzcakOQtigEUpZuNw', '56ec386a843889e04581421972dbdb67a975dcd667e04375730ed0015da053c3');
INSERT INTO public.signoff_events VALUES (17, 'outcome', 4, 'review.opened', 1796083200267081, NULL, 1, 'd86ed9a4dfedb97c', '{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}', 'CXwS9OKItyefU8ZKz5vfUw', 'ee3af18191b662e6f4d5fc526586ff460f50342fdd8f1c1a95241b888e8ebfe8');
INSERT INTO public.signoff_events VALUES (18, 'outcome', 5, 'run.paused', 1796083200267081, NULL, NULL, NULL, '{}', 'YzGX2i74fvKxgYuQXQCmdQ', '68bde3d7aca52348b64d2d5fcb1d6f7b054f47c99056e93edd88ec4996088e3a');
INSERT INTO public.signoff_events VALUES (19, 'sample', 1, 'run.started', 1796083200270182, NULL, NULL, NULL, '{"goal":"The sample"}', 'qoJut0NTqFblkOCSaMoF-w', 'ac485082e84252e9164dae8ed1ab44144c0e75f24014176c30cbff0e71c1bf64');
INSERT INTO public.signoff_events VALUES (20, 'sample', 2, 'call.started', 1796083200272928, NULL, 1, NULL, '{"tool":"invoice","args":{"order":"E5","amount":50}}', 'KtpBIc7jkbzoMIdgY-eBbQ', '38da989f0c767e91cb315644eccb5da6428e5e530a42ae76e7ed67b0b14a4906');
INSERT INTO public.signoff_events VALUES (21, 'sample', 3, 'call.done', 1796083200276974, NULL, 1, NULL, '{"tool":"invoice"}', '7jK03xagdv3fR2r1TQyapQ', '5180518463d3178e18e7bb811e2be980f3906fc40bf5b93a27e6775e5650c2f3');
INSERT INTO public.signoff_events VALUES (22, 'sample', 4, 'review.opened', 1796083200276974, NULL, 1, '9de940dc5bfeb466', '{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}', '8y8S9pJ9CNzGZFQynHJyZg', '70ddd64cbce946106436c7787b525492d576fd9ad5a98c8a3dbc2bbc57d41912');
INSERT INTO public.signoff_events VALUES (23, 'sample', 5, 'run.finished', 1796083200278810, NULL, NULL, NULL, '{}', 'oKHdnF0hCT3kBAwtYuXcVw', '89599c098e3f220c93ff80933f702afbf07690072219c7d7b01880217769985b');
INSERT INTO public.signoff_events VALUES (24, 'approval', 6, 'review.decided', 1796083200286273, 'ana', 2, 'd1ab2df9736244e6', '{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}', 'SI7MExs7JccfG8oe4ub9YQ', '01a76d4246a8e49d0edf7ab4981e01ded15fe1a0467a0fc7489bbb2e7611245e');
INSERT INTO public.signoff_events VALUES (25, 'approval', 7, 'review.advanced', 1796083200286273, NULL, 2, 'd1ab2df9736244e6', '{"reviewers":"finance","stage":2}', 'yCFMWgAZbL362VU7Y2Arww', 'a0464c2c8b29bd87f2d7a080170dce2e8407960e27bdbe63483e7d6a828347c1');
INSERT INTO public.signoff_events VALUES (26, 'agent', 1, 'run.started', 1796083200293098, NULL, NULL, NULL, '{"goal":"Refund order F6","agent":"support","conversation":"chat"}', 'trt18cGSdq5apRlLjmFOlw', 'cc11b6dd50673697bcf56855b25fea1b4c0467d0a47c18992d58c88b4a3317d4');
INSERT INTO public.signoff_events VALUES (27, 'agent', 2, 'message.added', 1796083200301520, NULL, 2, NULL, '{"role":"assistant"}', 'w-1cLim_l59-E61falXWCQ', '02b08ee9345bb63b6ee4b152930f9514385d122fd64e2550663c7733e526bb07');
INSERT INTO public.signoff_events VALUES (28, 'agent', 3, 'review.opened', 1796083200301520, NULL, 3, '3b8231d2818b9467', '{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}', '9vXqDZhT7jTzTR6N8ml-JA', '36eedd279a62d427a43e7791ae1cb70d28492401b300a1ff8149da46290f810c');
INSERT INTO public.signoff_events VALUES (29, 'agent', 4, 'run.paused', 1796083200301520, NULL, NULL, NULL, '{}', '1V05bFP4igtYBwDgBAzNuA', 'c4ec12eda3a284be0bfee3fac7fcbab5ccdfabdc0bddb665f490f673b66ce70d');
INSERT INTO public.signoff_events VALUES (30, 'agent', 5, 'run.guided', 1796083200307886, 'ana', 4, NULL, '{"text":"Be brief","via":"python","priority":0}', 'aW0INvEc3rTvtOYfPV6lVw', 'f7f27a63fa3bfe4d52c6916c8b469ad17219c89a558559e01b10b40384bca1db');
INSERT INTO public.signoff_events VALUES (31, 'agent', 6, 'run.held', 1796083200314502, 'ana', NULL, NULL, '{"via":"python"}', 'CTrZ6OGgKHJW6PP3uBzU6g', 'e331cccc18071db06153c2e9f46fb0d7f2acac22e185a74ba2ff24e24cc121da');
INSERT INTO public.signoff_keys VALUES ('cce2ab255837b8274c82df8da3f046516096dadee9ff377ce0e86e39fb5b3800', 'sample', 1);
INSERT INTO public.signoff_marks VALUES ('policy-files', '[{"host": "vm", "path": "./policy.yaml", "policy": "911062216b2474fd70155a6a9a62147d"}]');
INSERT INTO public.signoff_marks VALUES ('name-tool/refund', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/invoice', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/quote', '');
INSERT INTO public.signoff_marks VALUES ('name-tool/transfer', '');
INSERT INTO public.signoff_marks VALUES ('name-agent/support', '');
INSERT INTO public.signoff_outbox VALUES (1, '', 1);
INSERT INTO public.signoff_outbox VALUES (2, 'approval', 1);
INSERT INTO public.signoff_outbox VALUES (3, 'approval', 2);
INSERT INTO public.signoff_outbox VALUES (4, 'approval', 3);
INSERT INTO public.signoff_outbox VALUES (5, 'approval', 4);
INSERT INTO public.signoff_outbox VALUES (6, 'approval', 5);
INSERT INTO public.signoff_outbox VALUES (7, 'verification', 1);
INSERT INTO public.signoff_outbox VALUES (8, 'verification', 2);
INSERT INTO public.signoff_outbox VALUES (9, 'verification', 3);
INSERT INTO public.signoff_outbox VALUES (10, 'verification', 4);
INSERT INTO public.signoff_outbox VALUES (11, 'question', 1);
INSERT INTO public.signoff_outbox VALUES (12, 'question', 2);
INSERT INTO public.signoff_outbox VALUES (13, 'question', 3);
INSERT INTO public.signoff_outbox VALUES (14, 'outcome', 1);
INSERT INTO public.signoff_outbox VALUES (15, 'outcome', 2);
INSERT INTO public.signoff_outbox VALUES (16, 'outcome', 3);
INSERT INTO public.signoff_outbox VALUES (17, 'outcome', 4);
INSERT INTO public.signoff_outbox VALUES (18, 'outcome', 5);
INSERT INTO public.signoff_outbox VALUES (19, 'sample', 1);
INSERT INTO public.signoff_outbox VALUES (20, 'sample', 2);
INSERT INTO public.signoff_outbox VALUES (21, 'sample', 3);
INSERT INTO public.signoff_outbox VALUES (22, 'sample', 4);
INSERT INTO public.signoff_outbox VALUES (23, 'sample', 5);
INSERT INTO public.signoff_outbox VALUES (24, 'approval', 6);
INSERT INTO public.signoff_outbox VALUES (25, 'approval', 7);
INSERT INTO public.signoff_outbox VALUES (26, 'agent', 1);
INSERT INTO public.signoff_outbox VALUES (27, 'agent', 2);
INSERT INTO public.signoff_outbox VALUES (28, 'agent', 3);
INSERT INTO public.signoff_outbox VALUES (29, 'agent', 4);
INSERT INTO public.signoff_outbox VALUES (30, 'agent', 5);
INSERT INTO public.signoff_outbox VALUES (31, 'agent', 6);
INSERT INTO public.signoff_policies VALUES ('911062216b2474fd70155a6a9a62147d', '{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}');
INSERT INTO public.signoff_publications VALUES (1, '911062216b2474fd70155a6a9a62147d', '"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"', false, NULL, 1796083200173751);
INSERT INTO public.signoff_reviews VALUES (2, 'ade09c0736a98266', 'verification', 1, 'verification', 'pending', NULL, 'quote', 'bd6ed36f902b667ca5cacbde7d338419', '{"order":"B2","amount":30}', NULL, '"quote 30 on B2"', NULL, NULL, NULL, '"The verification"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200251444, 1796688000251444, 1796688000251444, NULL);
INSERT INTO public.signoff_reviews VALUES (3, '3620cf6c4c27cd07', 'question', 1, 'question', 'pending', NULL, 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, NULL, NULL, NULL, '"The question"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200257339, 1796688000257339, 1796688000257339, NULL);
INSERT INTO public.signoff_reviews VALUES (4, 'd86ed9a4dfedb97c', 'outcome', 1, 'outcome', 'pending', NULL, 'transfer', 'b67cacdd200af73b3138a55116253ea9', '{"order":"D4","amount":40}', NULL, NULL, NULL, NULL, NULL, '"The outcome"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200267081, NULL, NULL, NULL);
INSERT INTO public.signoff_reviews VALUES (5, '9de940dc5bfeb466', 'sample', 1, 'sample', 'pending', NULL, 'invoice', '80bd0139a5574ed278db1223c9ae10cc', '{"order":"E5","amount":50}', NULL, '"invoice 50 on E5"', NULL, NULL, NULL, '"The sample"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200276974, 1796688000276974, 1796688000276974, NULL);
INSERT INTO public.signoff_reviews VALUES (1, 'd1ab2df9736244e6', 'approval', 2, 'approval', 'pending', NULL, 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, NULL, NULL, NULL, '"The approval"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 2, 'finance', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]', '[]', '[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.286273Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]', 1796083200236872, 1796688000236872, 1796688000236872, NULL);
INSERT INTO public.signoff_reviews VALUES (6, '3b8231d2818b9467', 'agent', 3, 'approval', 'pending', 'support', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"F6","amount":600}', NULL, NULL, NULL, NULL, NULL, '"Refund order F6"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, 'support', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200301520, 1796688000301520, 1796688000301520, NULL);
INSERT INTO public.signoff_runs VALUES (2, 'verification', 'paused', false, false, NULL, NULL, NULL, NULL, '"The verification"', '"The verification"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 4, '2ea4a8e3cf7e7aec10996dda9b03a12024c02728d2f9984648db19f643e093c2', NULL, NULL, NULL, NULL, 1796083200246754, 1796083200251444, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (3, 'question', 'paused', false, false, NULL, NULL, NULL, NULL, '"The question"', '"The question"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 3, '59b45972545d7adf3d827dc03ef2915e37cf76beb651ce8fac3bc8949a3c1df5', NULL, NULL, NULL, NULL, 1796083200255263, 1796083200257339, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (4, 'outcome', 'paused', false, false, NULL, NULL, NULL, NULL, '"The outcome"', '"The outcome"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '68bde3d7aca52348b64d2d5fcb1d6f7b054f47c99056e93edd88ec4996088e3a', NULL, NULL, NULL, NULL, 1796083200262721, 1796083200267081, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (5, 'sample', 'finished', false, false, NULL, NULL, NULL, NULL, '"The sample"', '"The sample"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '89599c098e3f220c93ff80933f702afbf07690072219c7d7b01880217769985b', NULL, NULL, NULL, NULL, 1796083200270182, 1796083200278810, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (1, 'approval', 'paused', false, false, NULL, NULL, NULL, NULL, '"The approval"', '"The approval"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 2, 7, 'a0464c2c8b29bd87f2d7a080170dce2e8407960e27bdbe63483e7d6a828347c1', NULL, NULL, NULL, NULL, 1796083200212938, 1796083200286273, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_runs VALUES (6, 'agent', 'paused', true, true, 'agent', NULL, 'support', NULL, '"Refund order F6"', '"Refund order F6"', '[{"text":"Be brief","by":"ana","priority":0}]', 'chat', NULL, NULL, NULL, NULL, '{}', NULL, NULL, 4, 6, 'e331cccc18071db06153c2e9f46fb0d7f2acac22e185a74ba2ff24e24cc121da', NULL, NULL, 1796083200307886, NULL, 1796083200293098, 1796083200314502, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_state VALUES ('', '911062216b2474fd70155a6a9a62147d', NULL, 1, 'aeb89ce70b6df405b91bb23f574e21c11440732e3bcc94629911917018033f85', 1796083200173751, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 1, 'call', 'ec5df6c492ce6df302c163652a310ba1', NULL, NULL, NULL, 'done', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, '18e88de1acff574a586593528a109a36', '{"order":"订单-1","amount":5}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'iAo1tReF-gF3ylWM', NULL, '"refund 5 on 订单-1"', NULL, false, false, 1796083200227058, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('verification', 1, 'call', '2ec97bfc6cc4a791f7e80ad76aa7abd7', NULL, NULL, NULL, 'waiting', 'quote', 'bd6ed36f902b667ca5cacbde7d338419', false, '7215ae114bfa6d08a4d437a6fd7220e0', '{"order":"B2","amount":30}', NULL, NULL, '[]', NULL, NULL, 'ade09c0736a98266', 1, '03-g-jO4vv_8uQuu', NULL, NULL, NULL, false, false, 1796083200249678, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('question', 1, 'call', 'f873c142f44c2d56320389ec9ec4e824', NULL, NULL, NULL, 'waiting', 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', true, '066f71e5cf77c0f125fc733bcb5f938f', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, '[]', NULL, NULL, '3620cf6c4c27cd07', 0, NULL, NULL, NULL, NULL, false, false, 1796083200257339, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('outcome', 1, 'call', 'd3e109c0022beaf62486439217c7ed0f', NULL, NULL, NULL, 'unknown', 'transfer', 'b67cacdd200af73b3138a55116253ea9', false, 'fb000ea0a943b22af1297f2b2ae3ef36', '{"order":"D4","amount":40}', NULL, NULL, '[]', NULL, NULL, 'd86ed9a4dfedb97c', 1, 'rKNwdZNALkpX9Lst', NULL, NULL, NULL, false, false, 1796083200265423, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('sample', 1, 'call', 'fa81638e1558254e86c5d97223342786', NULL, NULL, NULL, 'done', 'invoice', '80bd0139a5574ed278db1223c9ae10cc', false, '7b5a426f387af914581dc6facf9cabad', '{"order":"E5","amount":50}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'rzWMmYGNJkfyY47l', NULL, '"invoice 50 on E5"', NULL, false, false, 1796083200272928, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 2, 'call', 'c7a0602255142e2dd2d6dbb5fd2795dd', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'ab1519dc59eca87e0d1594bc3f56814d', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, '[]', NULL, NULL, 'd1ab2df9736244e6', 0, NULL, NULL, NULL, NULL, false, false, 1796083200236872, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 1, 'message', 'goal', NULL, '{"role":"user","content":"Refund order F6"}', NULL, NULL, NULL, NULL, false, NULL, '{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200293098, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 2, 'message', 'reply1', NULL, '{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}', NULL, NULL, NULL, NULL, false, NULL, '{}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200301520, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 3, 'call', '2.0', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'f490c336154d1d9e6698a974e0140cce', '{"order":"F6","amount":600}', NULL, NULL, '[]', NULL, NULL, '3b8231d2818b9467', 0, NULL, NULL, NULL, NULL, false, false, 1796083200301520, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 4, 'message', NULL, NULL, '{"role":"user","content":"Be brief"}', 'ana', NULL, NULL, NULL, false, NULL, '{"note":"guidance","priority":0,"source":null}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200307886, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_tools VALUES ('2c9d9bab0fe160ff8ad640d78e74a8f6', 'refund', '{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200227058);
INSERT INTO public.signoff_tools VALUES ('bd6ed36f902b667ca5cacbde7d338419', 'quote', '{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200249678);
INSERT INTO public.signoff_tools VALUES ('bc259b8e06fb9e14469c83455ebcacc9', 'ask_person', '{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}', 1796083200259012);
INSERT INTO public.signoff_tools VALUES ('b67cacdd200af73b3138a55116253ea9', 'transfer', '{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200265423);
INSERT INTO public.signoff_tools VALUES ('80bd0139a5574ed278db1223c9ae10cc', 'invoice', '{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}', 1796083200272928);
INSERT INTO public.signoff_version VALUES ('0002');
SELECT pg_catalog.setval('public.signoff_deliveries_seq_seq', 1, false);
SELECT pg_catalog.setval('public.signoff_events_id_seq', 31, true);
SELECT pg_catalog.setval('public.signoff_grants_seq_seq', 1, false);
SELECT pg_catalog.setval('public.signoff_outbox_id_seq', 31, true);
SELECT pg_catalog.setval('public.signoff_publications_seq_seq', 1, true);
SELECT pg_catalog.setval('public.signoff_reviews_seq_seq', 6, true);
SELECT pg_catalog.setval('public.signoff_runs_seq_seq', 6, true);
ALTER TABLE ONLY public.signoff_absences
    ADD CONSTRAINT signoff_absences_pkey PRIMARY KEY (person);
ALTER TABLE ONLY public.signoff_brakes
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
