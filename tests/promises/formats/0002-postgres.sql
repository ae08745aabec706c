SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.signoff_absences (
    person text NOT NULL,
    until bigint NOT NULL,
    stand_in text,
    actor text NOT NULL,
    since bigint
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
    reads_goal boolean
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
INSERT INTO public.signoff_events VALUES (1, '', 1, 'policy.published', 1796083200118759, NULL, NULL, NULL, '{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}', 'CWUDrO4KH-AcT-4NmEvRzQ', '9fc9d74e027389696c2b493f89135ef928d4482ba75939d21ebbe01a50531be1');
INSERT INTO public.signoff_events VALUES (2, 'approval', 1, 'run.started', 1796083200143120, NULL, NULL, NULL, '{"goal":"The approval"}', 'y5c1AmDEn11J_MkNe1RDNA', '6b637ba275d3741c5976422530e169c0152b92e87afd4703422d334324b7da30');
INSERT INTO public.signoff_events VALUES (3, 'approval', 2, 'call.started', 1796083200151245, NULL, 1, NULL, '{"tool":"refund","args":{"order":"订单-1","amount":5}}', '2OW5o049FtqG9XJOuarpTA', 'a493328ab7c25366180ea3a8f50d894035ad43b5ba63a34b4d3017ef6db36e1e');
INSERT INTO public.signoff_events VALUES (4, 'approval', 3, 'call.done', 1796083200156580, NULL, 1, NULL, '{"tool":"refund"}', '4E_F0Epy9myAa9X4IiZDJQ', '0409f18817fce9a2847153932fd5ea1eebbcbbdb6416ae4b5d7e00e77c0c3a61');
INSERT INTO public.signoff_events VALUES (5, 'approval', 4, 'review.opened', 1796083200159128, NULL, 2, '4d1104c7810a7a50', '{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}', 'WqU7raHk-GRCZ-RKq_B1fQ', '15ef96da1cff5878cfc45137d24df1e77882c891196917101e7c94e0f563b6b6');
INSERT INTO public.signoff_events VALUES (6, 'approval', 5, 'run.paused', 1796083200159128, NULL, NULL, NULL, '{}', 'Hlf7KRK22fsExOshHdmN9Q', '82b2de03b03122f7df802baad28205ed914f1762da8b5bf5b72cd1bec64f84a2');
INSERT INTO public.signoff_events VALUES (7, 'verification', 1, 'run.started', 1796083200168597, NULL, NULL, NULL, '{"goal":"The verification"}', 'DePFMkE9qp9sd_Fm6OAFUQ', 'b4fda8cda1e7afc84208145ed8df0d57e30234bf5041dc7f2b95ae28b5e41201');
INSERT INTO public.signoff_events VALUES (8, 'verification', 2, 'call.started', 1796083200171336, NULL, 1, NULL, '{"tool":"quote","args":{"order":"B2","amount":30}}', '5jCdRSLsvhFC8EBVkwKFcg', 'd9c5b04a8673786f1e99688fc3a9456fdc3c0d12ccf402918b10f0f827abfcec');
INSERT INTO public.signoff_events VALUES (9, 'verification', 3, 'review.opened', 1796083200173116, NULL, 1, 'e72eb45974e03b64', '{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}', 'cF2cTQwHwlbj4I9YVYwk9Q', '89eb1f028126bcf2ba8541b949ee97967f7478eca9e67efc15124bdf67276b76');
INSERT INTO public.signoff_events VALUES (10, 'verification', 4, 'run.paused', 1796083200173116, NULL, NULL, NULL, '{}', 'fwca0i8WCdFKZ1oJqFqE1g', '30e3f4a46a182bf62cf8e770059cc6b73f2e4cfcece2c7869f7fccca5bd7d5fd');
INSERT INTO public.signoff_events VALUES (11, 'question', 1, 'run.started', 1796083200177547, NULL, NULL, NULL, '{"goal":"The question"}', 'g9y-x4kzPQ0p4zu0ESNyyw', '49d8ade105d0f8301da194ec6c26b1b343ee6b9c1869cc98ede34ad787057c2f');
INSERT INTO public.signoff_events VALUES (12, 'question', 2, 'review.opened', 1796083200179634, NULL, 1, '002d508056a38b07', '{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}', 'gMBtv7O4PkcXeYw8nLEsug', '2c31778ada916c35afd752e423d68a9caff7e71f803e0267e2033a31bc590047');
INSERT INTO public.signoff_events VALUES (13, 'question', 3, 'run.paused', 1796083200179634, NULL, NULL, NULL, '{}', '7x_uP7DH2siljRKTHhXNDg', '319771b14cf27aa383d5f3e7294fbb270f0404e4848e0708e70d8452380bb421');
INSERT INTO public.signoff_events VALUES (14, 'outcome', 1, 'run.started', 1796083200184766, NULL, NULL, NULL, '{"goal":"The outcome"}', 'AM7HLDAGJMCUBcTu4Uvp4g', '6a0f0890c3a2eee4fe29080f8538c4d2ca4cb347c67bd7e52b2e55e9b2a4023e');
INSERT INTO public.signoff_events VALUES (15, 'outcome', 2, 'call.started', 1796083200187295, NULL, 1, NULL, '{"tool":"transfer","args":{"order":"D4","amount":40}}', 'TVYFavUKCi5hpXb-FUvj2w', '77f62c76efe2aa0bda6166cede34ffa107131ef148a61fdfe4810326bcf8bec4');
INSERT INTO public.signoff_events VALUES (16, 'outcome', 3, 'call.unknown', 1796083200189015, NULL, 1, NULL, '{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}', 'qpHzMzP1njfX0W9-2xgllw', '19f87c996dbe7c4993a6e2292fce79c94e0dfd1837c3dc92325f9b2c74502fc3');
INSERT INTO public.signoff_events VALUES (17, 'outcome', 4, 'review.opened', 1796083200189015, NULL, 1, '1cffb45ce8c3f41e', '{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}', 'yzDxdUEKNxHbhkV_jDf_Xw', '71229cd6da8e4d62ad38d40f1df2d14d6112b7759db4cf15a3d6cefcb25315c6');
INSERT INTO public.signoff_events VALUES (18, 'outcome', 5, 'run.paused', 1796083200189015, NULL, NULL, NULL, '{}', '4n2edqgBFvw0MLk-XZgHfg', '0c1f7b7faba1e0270bd3933dd4db4546a1997fc7c4e2ab7b1d8fabfefe85db48');
INSERT INTO public.signoff_events VALUES (19, 'sample', 1, 'run.started', 1796083200192762, NULL, NULL, NULL, '{"goal":"The sample"}', 'jpO6w2nz5O26II0qbRU-Mg', '11d6041fd26f111bdbd5eb209ca153e02e7c9c134fb702a2db43b48aa1b7cf01');
INSERT INTO public.signoff_events VALUES (20, 'sample', 2, 'call.started', 1796083200195375, NULL, 1, NULL, '{"tool":"invoice","args":{"order":"E5","amount":50}}', 'eWr8MHEKxXdkTHjULKZK7w', '84206d89b980693f2ab97b7f6c528534bda42a6ab00528dde4a4f593aa68bc55');
INSERT INTO public.signoff_events VALUES (21, 'sample', 3, 'call.done', 1796083200198836, NULL, 1, NULL, '{"tool":"invoice"}', '6y3eh6hqvmbk9w9jWZxj9Q', '8bd08fc6cdf69dc027cea23579f9aa605ed2b29434d2bc53d406d96c8c2da591');
INSERT INTO public.signoff_events VALUES (22, 'sample', 4, 'review.opened', 1796083200198836, NULL, 1, '46c6261035ee2e38', '{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}', 'qm-El9OAz6V3RQH80lUeHg', '1f5f14788d32f36467c959072149d5c28668b6f4a929c746e0410ecc3f9f2b86');
INSERT INTO public.signoff_events VALUES (23, 'sample', 5, 'run.finished', 1796083200201044, NULL, NULL, NULL, '{}', 'KMNsqkChISldRt_lTj1zbQ', '240356e073b472b7b97409aa514f845212fe43fe9e6aaa1386e26d79446d49aa');
INSERT INTO public.signoff_events VALUES (24, 'approval', 6, 'review.decided', 1796083200207356, 'ana', 2, '4d1104c7810a7a50', '{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}', 'wkvBSd_aEDma1B8PqKZ1eg', 'ad820c6a6a4a46c5d3156a16f06fcd10eb4e6cc400f13f9b76c1974f64fc46e6');
INSERT INTO public.signoff_events VALUES (25, 'approval', 7, 'review.advanced', 1796083200207356, NULL, 2, '4d1104c7810a7a50', '{"reviewers":"finance","stage":2}', 'KfduASFKCBZLQRHzkxu9ew', 'af679a45dd24f772f40ffe649e7d7bbaeda9d1b62537a3bad859f4f2d2ebca7c');
INSERT INTO public.signoff_events VALUES (26, 'agent', 1, 'run.started', 1796083200215089, NULL, NULL, NULL, '{"goal":"Refund order F6","agent":"support","conversation":"chat"}', 'JErXRNDibF8FVmIYpIQOEQ', '7ed8f6b2750710b1b4976e357e6fd9d40720d25632bfe48b8ada372ee4fb58b5');
INSERT INTO public.signoff_events VALUES (27, 'agent', 2, 'message.added', 1796083200221858, NULL, 2, NULL, '{"role":"assistant"}', 'mVQTqkQs2M1B8xqEgbdtyg', '85bf543e741888bed218893c0240d1925544c3d6cb6b96dbd0b67dabbb859270');
INSERT INTO public.signoff_events VALUES (28, 'agent', 3, 'review.opened', 1796083200221858, NULL, 3, '5594c62e785cb6bc', '{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}', '-QaX2Ji7-bPx8NJgeOCCHQ', 'a42c00035ab294382ce23b6fbfbeff085f28c8eb37edb016b37765c4331b415b');
INSERT INTO public.signoff_events VALUES (29, 'agent', 4, 'run.paused', 1796083200221858, NULL, NULL, NULL, '{}', 'kYuD4SU1ozklpmnL6JScUQ', 'a6cd77c506c25667fad59d1c1b4267a86b69a7954cdd1582a821cd10907c550b');
INSERT INTO public.signoff_events VALUES (30, 'agent', 5, 'run.guided', 1796083200227242, 'ana', 4, NULL, '{"text":"Be brief","via":"python","priority":0}', 'qvgL-ee5dY16JKCLWh2ULA', '3eef5b2b4abce4a27524a520bfe28d3d68bdd83f2327e913daa44977ed0f6923');
INSERT INTO public.signoff_events VALUES (31, 'agent', 6, 'run.held', 1796083200230850, 'ana', NULL, NULL, '{"via":"python"}', 'Z_BaYfHt01Kru_RhMa5cVg', 'fe4b4b55c1f48c6df4d033d2bf4b9d3efab4794da5f26df8053287c6ee9b2dcc');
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
INSERT INTO public.signoff_publications VALUES (1, '911062216b2474fd70155a6a9a62147d', '"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"', false, NULL, 1796083200118759);
INSERT INTO public.signoff_reviews VALUES (2, 'e72eb45974e03b64', 'verification', 1, 'verification', 'pending', NULL, 'quote', 'bd6ed36f902b667ca5cacbde7d338419', '{"order":"B2","amount":30}', NULL, '"quote 30 on B2"', NULL, NULL, NULL, '"The verification"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200173116, 1796688000173116, 1796688000173116, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (3, '002d508056a38b07', 'question', 1, 'question', 'pending', NULL, 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, NULL, NULL, NULL, '"The question"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200179634, 1796688000179634, 1796688000179634, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (4, '1cffb45ce8c3f41e', 'outcome', 1, 'outcome', 'pending', NULL, 'transfer', 'b67cacdd200af73b3138a55116253ea9', '{"order":"D4","amount":40}', NULL, NULL, NULL, NULL, NULL, '"The outcome"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200189015, NULL, NULL, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (5, '46c6261035ee2e38', 'sample', 1, 'sample', 'pending', NULL, 'invoice', '80bd0139a5574ed278db1223c9ae10cc', '{"order":"E5","amount":50}', NULL, '"invoice 50 on E5"', NULL, NULL, NULL, '"The sample"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200198836, 1796688000198836, 1796688000198836, NULL, '[]');
INSERT INTO public.signoff_reviews VALUES (1, '4d1104c7810a7a50', 'approval', 2, 'approval', 'pending', NULL, 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, NULL, NULL, NULL, '"The approval"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 2, 'finance', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]', '[]', '[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.207356Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]', 1796083200159128, 1796688000159128, 1796688000159128, NULL, '["bo"]');
INSERT INTO public.signoff_reviews VALUES (6, '5594c62e785cb6bc', 'agent', 3, 'approval', 'pending', 'support', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"F6","amount":600}', NULL, NULL, NULL, NULL, NULL, '"Refund order F6"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, 'support', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200221858, 1796688000221858, 1796688000221858, NULL, '["ana"]');
INSERT INTO public.signoff_runs VALUES (2, 'verification', 'paused', false, false, NULL, NULL, NULL, NULL, '"The verification"', '"The verification"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 4, '30e3f4a46a182bf62cf8e770059cc6b73f2e4cfcece2c7869f7fccca5bd7d5fd', NULL, NULL, NULL, NULL, 1796083200168597, 1796083200173116, NULL, NULL, NULL, NULL, false);
INSERT INTO public.signoff_runs VALUES (3, 'question', 'paused', false, false, NULL, NULL, NULL, NULL, '"The question"', '"The question"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 3, '319771b14cf27aa383d5f3e7294fbb270f0404e4848e0708e70d8452380bb421', NULL, NULL, NULL, NULL, 1796083200177547, 1796083200179634, NULL, NULL, NULL, NULL, false);
INSERT INTO public.signoff_runs VALUES (4, 'outcome', 'paused', false, false, NULL, NULL, NULL, NULL, '"The outcome"', '"The outcome"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '0c1f7b7faba1e0270bd3933dd4db4546a1997fc7c4e2ab7b1d8fabfefe85db48', NULL, NULL, NULL, NULL, 1796083200184766, 1796083200189015, NULL, NULL, NULL, NULL, false);
INSERT INTO public.signoff_runs VALUES (5, 'sample', 'finished', false, false, NULL, NULL, NULL, NULL, '"The sample"', '"The sample"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '240356e073b472b7b97409aa514f845212fe43fe9e6aaa1386e26d79446d49aa', NULL, NULL, NULL, NULL, 1796083200192762, 1796083200201044, NULL, NULL, NULL, NULL, false);
INSERT INTO public.signoff_runs VALUES (1, 'approval', 'paused', false, false, NULL, NULL, NULL, NULL, '"The approval"', '"The approval"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 2, 7, 'af679a45dd24f772f40ffe649e7d7bbaeda9d1b62537a3bad859f4f2d2ebca7c', NULL, NULL, NULL, NULL, 1796083200143120, 1796083200207356, NULL, NULL, NULL, NULL, false);
INSERT INTO public.signoff_runs VALUES (6, 'agent', 'paused', true, true, 'agent', NULL, 'support', NULL, '"Refund order F6"', '"Refund order F6"', '[{"text":"Be brief","by":"ana","priority":0}]', 'chat', NULL, NULL, NULL, NULL, '{}', NULL, NULL, 4, 6, 'fe4b4b55c1f48c6df4d033d2bf4b9d3efab4794da5f26df8053287c6ee9b2dcc', NULL, NULL, 1796083200227242, NULL, 1796083200215089, 1796083200230850, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_state VALUES ('', '911062216b2474fd70155a6a9a62147d', NULL, 1, '9fc9d74e027389696c2b493f89135ef928d4482ba75939d21ebbe01a50531be1', 1796083200118759, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 1, 'call', 'ec5df6c492ce6df302c163652a310ba1', NULL, NULL, NULL, 'done', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, '18e88de1acff574a586593528a109a36', '{"order":"订单-1","amount":5}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'IrfeZuYLLMmxceKr', NULL, '"refund 5 on 订单-1"', NULL, false, false, 1796083200151245, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('verification', 1, 'call', '2ec97bfc6cc4a791f7e80ad76aa7abd7', NULL, NULL, NULL, 'waiting', 'quote', 'bd6ed36f902b667ca5cacbde7d338419', false, '7215ae114bfa6d08a4d437a6fd7220e0', '{"order":"B2","amount":30}', NULL, NULL, '[]', NULL, NULL, 'e72eb45974e03b64', 1, 'Gkw6qgbwBc9k0wiF', NULL, NULL, NULL, false, false, 1796083200171336, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('question', 1, 'call', 'f873c142f44c2d56320389ec9ec4e824', NULL, NULL, NULL, 'waiting', 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', true, '066f71e5cf77c0f125fc733bcb5f938f', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, '[]', NULL, NULL, '002d508056a38b07', 0, NULL, NULL, NULL, NULL, false, false, 1796083200179634, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('outcome', 1, 'call', 'd3e109c0022beaf62486439217c7ed0f', NULL, NULL, NULL, 'unknown', 'transfer', 'b67cacdd200af73b3138a55116253ea9', false, 'fb000ea0a943b22af1297f2b2ae3ef36', '{"order":"D4","amount":40}', NULL, NULL, '[]', NULL, NULL, '1cffb45ce8c3f41e', 1, 'MUzXmOk2eBfcBXLv', NULL, NULL, NULL, false, false, 1796083200187295, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('sample', 1, 'call', 'fa81638e1558254e86c5d97223342786', NULL, NULL, NULL, 'done', 'invoice', '80bd0139a5574ed278db1223c9ae10cc', false, '7b5a426f387af914581dc6facf9cabad', '{"order":"E5","amount":50}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'oPH5yiyWNvhHRKnZ', NULL, '"invoice 50 on E5"', NULL, false, false, 1796083200195375, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 2, 'call', 'c7a0602255142e2dd2d6dbb5fd2795dd', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'ab1519dc59eca87e0d1594bc3f56814d', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, '[]', NULL, NULL, '4d1104c7810a7a50', 0, NULL, NULL, NULL, NULL, false, false, 1796083200159128, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 1, 'message', 'goal', NULL, '{"role":"user","content":"Refund order F6"}', NULL, NULL, NULL, NULL, false, NULL, '{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200215089, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 2, 'message', 'reply1', NULL, '{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}', NULL, NULL, NULL, NULL, false, NULL, '{}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200221858, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 3, 'call', '2.0', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'f490c336154d1d9e6698a974e0140cce', '{"order":"F6","amount":600}', NULL, NULL, '[]', NULL, NULL, '5594c62e785cb6bc', 0, NULL, NULL, NULL, NULL, false, false, 1796083200221858, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 4, 'message', NULL, NULL, '{"role":"user","content":"Be brief"}', 'ana', NULL, NULL, NULL, false, NULL, '{"note":"guidance","priority":0,"source":null}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200227242, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_tools VALUES ('2c9d9bab0fe160ff8ad640d78e74a8f6', 'refund', '{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200151245);
INSERT INTO public.signoff_tools VALUES ('bd6ed36f902b667ca5cacbde7d338419', 'quote', '{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200171336);
INSERT INTO public.signoff_tools VALUES ('bc259b8e06fb9e14469c83455ebcacc9', 'ask_person', '{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}', 1796083200180669);
INSERT INTO public.signoff_tools VALUES ('b67cacdd200af73b3138a55116253ea9', 'transfer', '{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200187295);
INSERT INTO public.signoff_tools VALUES ('80bd0139a5574ed278db1223c9ae10cc', 'invoice', '{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}', 1796083200195375);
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
