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
    asked text,
    for_requester boolean DEFAULT false NOT NULL,
    withdrawn_by text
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
INSERT INTO public.signoff_events VALUES (1, '', 1, 'policy.published', 1796083200119579, NULL, NULL, NULL, '{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}', 'dWc2rmlPFCD7-US2QZK_ww', '227ac5b0d6037877d99afd7a10a5f68588a7d3c072d5502015b216aa0e57c41d');
INSERT INTO public.signoff_events VALUES (2, 'approval', 1, 'run.started', 1796083200149422, NULL, NULL, NULL, '{"goal":"The approval"}', 'rDm0Y6BqRmILaXwHwXlN2Q', 'df828132439395036b7a16126f3f18da14e7181182c5be81d5c83ec352f92cde');
INSERT INTO public.signoff_events VALUES (3, 'approval', 2, 'call.started', 1796083200154178, NULL, 1, NULL, '{"tool":"refund","args":{"order":"订单-1","amount":5}}', '7TX1U_vwCpGdI3ZWW3fRRA', '69a5808876bcfc582c22c0e36c4d005736a0897a601490f1d4d3bfe59dd379f6');
INSERT INTO public.signoff_events VALUES (4, 'approval', 3, 'call.done', 1796083200158979, NULL, 1, NULL, '{"tool":"refund"}', 'i6Zf7HbIr7T52Ba1d6pvwQ', 'ba99e03c7006e1869a1b1b83d5144ff93f471503b6995fc1b9c1439765c02089');
INSERT INTO public.signoff_events VALUES (5, 'approval', 4, 'review.opened', 1796083200160811, NULL, 2, 'b1031f79c7c56a9d', '{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}', 'YnmGMBfHQEK76041CPL97Q', '128ce0e817d73e62be09d3f2ed28d63b2c7f95480fc880b4ec0cddb11f4bd24a');
INSERT INTO public.signoff_events VALUES (6, 'approval', 5, 'run.paused', 1796083200160811, NULL, NULL, NULL, '{}', 'Ztt6Jc8iNYHjIowzXLYp0g', '69f92590226a65c8c0dfd5a5937174d3bc7e397fc11431bd6a77b8e1043b2590');
INSERT INTO public.signoff_events VALUES (7, 'verification', 1, 'run.started', 1796083200168989, NULL, NULL, NULL, '{"goal":"The verification"}', 'xNot8VZgvhk3ofQSBK5ZIQ', '57bc8298737aca5c704bee34bc149e3d45d4e4cafb9bb34ae0b4b5d6802bc6e9');
INSERT INTO public.signoff_events VALUES (8, 'verification', 2, 'call.started', 1796083200171279, NULL, 1, NULL, '{"tool":"quote","args":{"order":"B2","amount":30}}', 'jS4TQqlnPvEkAAdHPaECDA', '4b1a1b45ff2608f086d4043e89147fc86fc1add3d703c13da386918d15d1281a');
INSERT INTO public.signoff_events VALUES (9, 'verification', 3, 'review.opened', 1796083200174367, NULL, 1, '3e23a19a778e83a5', '{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}', 'qdHOu7lqGmu5g8QgbVdd9Q', 'df53883a33814d7c75736fd0e825ff84d0648965ce1184db7c225ea553f88ef2');
INSERT INTO public.signoff_events VALUES (10, 'verification', 4, 'run.paused', 1796083200174367, NULL, NULL, NULL, '{}', 'zwMGYveXzx1ExzZ1nsv7HA', '84f38d347589e02eed797461939bad3587ff6b63818c157fc79ff4cc7488353c');
INSERT INTO public.signoff_events VALUES (11, 'question', 1, 'run.started', 1796083200177654, NULL, NULL, NULL, '{"goal":"The question"}', 'YY5PBBoq8T8YoIn5S2x2QA', '9d0061a49bf10b98e27686fa72dbd0ad76dde30a6f8bd31df2778c664c4dbbb0');
INSERT INTO public.signoff_events VALUES (12, 'question', 2, 'review.opened', 1796083200179244, NULL, 1, '9b9ecdbe1d4bad4e', '{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}', 'S68bj8UU8ilGqb0ZJJuhYg', '7205f62c9805290ffe964f5f193bdf3354e9b807cac544e91dff5088906ba4b1');
INSERT INTO public.signoff_events VALUES (13, 'question', 3, 'run.paused', 1796083200179244, NULL, NULL, NULL, '{}', 'GAw-jJd32DGrxDYonDHy4g', 'df38db3a5fd723e0f06f3ef58e1660e92ea9acfce411f091b4767b87efce957a');
INSERT INTO public.signoff_events VALUES (14, 'outcome', 1, 'run.started', 1796083200185671, NULL, NULL, NULL, '{"goal":"The outcome"}', 'ZbQdcGKa5GJcyOrmK8IB0A', 'bda03825b519d87c2f56bdb31a122765432d593e67ae11265a568fc92eb11b5f');
INSERT INTO public.signoff_events VALUES (15, 'outcome', 2, 'call.started', 1796083200188078, NULL, 1, NULL, '{"tool":"transfer","args":{"order":"D4","amount":40}}', 'V9vzDqI9mBlj6np2OveLzA', 'a6e74430695817a00c1e78dfe4c1f391566546ec08ced4ddff2c48e8258b696a');
INSERT INTO public.signoff_events VALUES (16, 'outcome', 3, 'call.unknown', 1796083200190855, NULL, 1, NULL, '{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}', 'AhefV5r4wUlAJtpu2wNX_w', 'a0103b8edda817ce2fbe4792b4562ca98bb187a21b11da129b550e39437d5446');
INSERT INTO public.signoff_events VALUES (17, 'outcome', 4, 'review.opened', 1796083200190855, NULL, 1, '42f62d405efa82e9', '{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}', 'Ovf5S8P0oPw8tkquFJX0cg', '0ec69da119e497474a658c9ae44c27701886b1f1c61cf1722deb1f9660e9d2f6');
INSERT INTO public.signoff_events VALUES (18, 'outcome', 5, 'run.paused', 1796083200190855, NULL, NULL, NULL, '{}', 'Ab8a6DRFn3W2x785dm03dg', '2111755c45fa0d8542242836aec5de14b3494e1a0109c3de9d204907cd3c7080');
INSERT INTO public.signoff_events VALUES (19, 'sample', 1, 'run.started', 1796083200194081, NULL, NULL, NULL, '{"goal":"The sample"}', '3S3xGe8BWfHylfHkwXEp0Q', 'd5edc108c9d3902ab43feeefe8d51a13d2ae9c475f0559786679e63b73d1b679');
INSERT INTO public.signoff_events VALUES (20, 'sample', 2, 'call.started', 1796083200196513, NULL, 1, NULL, '{"tool":"invoice","args":{"order":"E5","amount":50}}', 'ByWut-at8CoO4MLJVhqKYA', 'e196722a1c153cc012defe6667aeef0f041e7223ec041596f28c32e2bfbba8a9');
INSERT INTO public.signoff_events VALUES (21, 'sample', 3, 'call.done', 1796083200201630, NULL, 1, NULL, '{"tool":"invoice"}', 'dh91Ssh5laciyMhtlFk4BA', 'a2738bdbe8291de1774b16a2226d723a4dfef9e608b73b112c6c8ec50f0e43b9');
INSERT INTO public.signoff_events VALUES (22, 'sample', 4, 'review.opened', 1796083200201630, NULL, 1, '59f90f77ef47a932', '{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}', 'Kgw4L7vnSKPXtFiU2q3Evw', '61212672d145701d03b0f9f37851267b33c9b78824fe72344ef4cf28ff5c7f4c');
INSERT INTO public.signoff_events VALUES (23, 'sample', 5, 'run.finished', 1796083200203549, NULL, NULL, NULL, '{}', 'gYtAvq9_FoBiDiETNw4rQg', '7e598cff8bf353b89d1f3fd58de0189c8b2aa7ae0de7201e9bd4147e91f831d8');
INSERT INTO public.signoff_events VALUES (24, 'approval', 6, 'review.decided', 1796083200206392, 'ana', 2, 'b1031f79c7c56a9d', '{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}', 'F6dqf_xJjhY93Vfw5QKd2Q', '8441e1c4ec79067e972ef9996946f20a68ac75b355292cfbe616394e1951caac');
INSERT INTO public.signoff_events VALUES (25, 'approval', 7, 'review.advanced', 1796083200206392, NULL, 2, 'b1031f79c7c56a9d', '{"reviewers":"finance","stage":2}', 'RuchORpwmbLEl1k3wFJlGQ', '868db1ebc4c022c2321ae3934ca7a9c14171e4f5b780429784e143eaca9b35f6');
INSERT INTO public.signoff_events VALUES (26, 'agent', 1, 'run.started', 1796083200212479, NULL, NULL, NULL, '{"goal":"Refund order F6","agent":"support","conversation":"chat"}', 'dA0PJh5lwFMzBWpCglHhtw', '211c207de50d93d9029ef41c6cfb1a496b156c1b938dc1739dc2c3e87382cfb6');
INSERT INTO public.signoff_events VALUES (27, 'agent', 2, 'message.added', 1796083200223077, NULL, 2, NULL, '{"role":"assistant"}', 'J6ggHMXT-3b025TBgTLijw', '0b3d2ec839f7e453ab3f48c884befb90638cbc7deed25798c70119f5cb574aea');
INSERT INTO public.signoff_events VALUES (28, 'agent', 3, 'review.opened', 1796083200223077, NULL, 3, '34b0f5e417441659', '{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}', 'j2BH8xB7JMuaXlmeVY2_qA', '38977bc48453dc924d60faa121431a5b0efded7f13b7c42ee2b94e63c009aa53');
INSERT INTO public.signoff_events VALUES (29, 'agent', 4, 'run.paused', 1796083200223077, NULL, NULL, NULL, '{}', 'qFbE2rwXAIRVoCf4eoRWfQ', '30f28bde26a8dcc9c21206c357e3df918a191a5fe6f98ea1e78ff28977fea3cb');
INSERT INTO public.signoff_events VALUES (30, 'agent', 5, 'run.guided', 1796083200226313, 'ana', 4, NULL, '{"text":"Be brief","via":"python","priority":0}', 'Pcu5knM93huJ8fAbuOAdHQ', 'b84c0c137313db9216fd24647279922579b4a18a4893575fb0543bcf40917360');
INSERT INTO public.signoff_events VALUES (31, 'agent', 6, 'run.held', 1796083200229532, 'ana', NULL, NULL, '{"via":"python"}', 'omHPwB3SNr_52tpYNNNSaw', 'fb0c8dbb77d1c92a5feadc32b43cc7563823daea5df12b561af94b0e41d0ba49');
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
INSERT INTO public.signoff_publications VALUES (1, '911062216b2474fd70155a6a9a62147d', '"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"', false, NULL, 1796083200119579);
INSERT INTO public.signoff_reviews VALUES (2, '3e23a19a778e83a5', 'verification', 1, 'verification', 'pending', NULL, 'quote', 'bd6ed36f902b667ca5cacbde7d338419', '{"order":"B2","amount":30}', NULL, '"quote 30 on B2"', NULL, NULL, NULL, '"The verification"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200174367, 1796688000174367, 1796688000174367, NULL, '[]', false, NULL);
INSERT INTO public.signoff_reviews VALUES (3, '9b9ecdbe1d4bad4e', 'question', 1, 'question', 'pending', NULL, 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, NULL, NULL, NULL, '"The question"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200179244, 1796688000179244, 1796688000179244, NULL, '[]', false, NULL);
INSERT INTO public.signoff_reviews VALUES (4, '42f62d405efa82e9', 'outcome', 1, 'outcome', 'pending', NULL, 'transfer', 'b67cacdd200af73b3138a55116253ea9', '{"order":"D4","amount":40}', NULL, NULL, NULL, NULL, NULL, '"The outcome"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200190855, NULL, NULL, NULL, '[]', false, NULL);
INSERT INTO public.signoff_reviews VALUES (5, '59f90f77ef47a932', 'sample', 1, 'sample', 'pending', NULL, 'invoice', '80bd0139a5574ed278db1223c9ae10cc', '{"order":"E5","amount":50}', NULL, '"invoice 50 on E5"', NULL, NULL, NULL, '"The sample"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, NULL, '	
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200201630, 1796688000201630, 1796688000201630, NULL, '[]', false, NULL);
INSERT INTO public.signoff_reviews VALUES (1, 'b1031f79c7c56a9d', 'approval', 2, 'approval', 'pending', NULL, 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, NULL, NULL, NULL, '"The approval"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 2, 'finance', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]', '[]', '[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.206392Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"requester":false,"void":false}]', 1796083200160811, 1796688000160811, 1796688000160811, NULL, '["bo"]', false, NULL);
INSERT INTO public.signoff_reviews VALUES (6, '34b0f5e417441659', 'agent', 3, 'approval', 'pending', 'support', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', '{"order":"F6","amount":600}', NULL, NULL, NULL, NULL, NULL, '"Refund order F6"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}', 1, 'support', '	support
	finance
', NULL, NULL, NULL, NULL, '[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]', '[]', '[]', 1796083200223077, 1796688000223077, 1796688000223077, NULL, '["ana"]', false, NULL);
INSERT INTO public.signoff_runs VALUES (2, 'verification', 'paused', false, false, NULL, NULL, NULL, NULL, '"The verification"', '"The verification"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 4, '84f38d347589e02eed797461939bad3587ff6b63818c157fc79ff4cc7488353c', NULL, NULL, NULL, NULL, 1796083200168989, 1796083200174367, NULL, NULL, NULL, NULL, false, 0, false, false, 8468411419314471541);
INSERT INTO public.signoff_runs VALUES (3, 'question', 'paused', false, false, NULL, NULL, NULL, NULL, '"The question"', '"The question"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 3, 'df38db3a5fd723e0f06f3ef58e1660e92ea9acfce411f091b4767b87efce957a', NULL, NULL, NULL, NULL, 1796083200177654, 1796083200179244, NULL, NULL, NULL, NULL, false, 0, false, false, 7495704400794302554);
INSERT INTO public.signoff_runs VALUES (4, 'outcome', 'paused', false, false, NULL, NULL, NULL, NULL, '"The outcome"', '"The outcome"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '2111755c45fa0d8542242836aec5de14b3494e1a0109c3de9d204907cd3c7080', NULL, NULL, NULL, NULL, 1796083200185671, 1796083200190855, NULL, NULL, NULL, NULL, false, 0, false, false, 8577220321357800141);
INSERT INTO public.signoff_runs VALUES (5, 'sample', 'finished', false, false, NULL, NULL, NULL, NULL, '"The sample"', '"The sample"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 1, 5, '7e598cff8bf353b89d1f3fd58de0189c8b2aa7ae0de7201e9bd4147e91f831d8', NULL, NULL, NULL, NULL, 1796083200194081, 1796083200203549, NULL, NULL, NULL, NULL, false, 0, false, false, 7854918392642563948);
INSERT INTO public.signoff_runs VALUES (1, 'approval', 'paused', false, false, NULL, NULL, NULL, NULL, '"The approval"', '"The approval"', '[]', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 2, 7, '868db1ebc4c022c2321ae3934ca7a9c14171e4f5b780429784e143eaca9b35f6', NULL, NULL, NULL, NULL, 1796083200149422, 1796083200206392, NULL, NULL, NULL, NULL, false, 0, false, false, 5926053561359418787);
INSERT INTO public.signoff_runs VALUES (6, 'agent', 'paused', true, true, 'agent', NULL, 'support', NULL, '"Refund order F6"', '"Refund order F6"', '[{"text":"Be brief","by":"ana","priority":0}]', 'chat', NULL, NULL, NULL, NULL, '{}', NULL, NULL, 4, 6, 'fb0c8dbb77d1c92a5feadc32b43cc7563823daea5df12b561af94b0e41d0ba49', NULL, NULL, 1796083200226313, NULL, 1796083200212479, 1796083200229532, NULL, NULL, NULL, NULL, NULL, 0, false, false, 6130696911834530090);
INSERT INTO public.signoff_settings VALUES (5312133976927298898);
INSERT INTO public.signoff_state VALUES ('', '911062216b2474fd70155a6a9a62147d', NULL, 1, '227ac5b0d6037877d99afd7a10a5f68588a7d3c072d5502015b216aa0e57c41d', 1796083200119579, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 1, 'call', 'ec5df6c492ce6df302c163652a310ba1', NULL, NULL, NULL, 'done', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, '18e88de1acff574a586593528a109a36', '{"order":"订单-1","amount":5}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'e88fec71e13d975288fb767a', NULL, '"refund 5 on 订单-1"', NULL, false, false, 1796083200154178, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('verification', 1, 'call', '2ec97bfc6cc4a791f7e80ad76aa7abd7', NULL, NULL, NULL, 'waiting', 'quote', 'bd6ed36f902b667ca5cacbde7d338419', false, '7215ae114bfa6d08a4d437a6fd7220e0', '{"order":"B2","amount":30}', NULL, NULL, '[]', NULL, NULL, '3e23a19a778e83a5', 1, '0df56988021c2089ca632dcb', NULL, NULL, NULL, false, false, 1796083200171279, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('question', 1, 'call', 'f873c142f44c2d56320389ec9ec4e824', NULL, NULL, NULL, 'waiting', 'ask_person', 'bc259b8e06fb9e14469c83455ebcacc9', true, '066f71e5cf77c0f125fc733bcb5f938f', '{"question":"Which order?","options":["C3","C4"]}', NULL, NULL, '[]', NULL, NULL, '9b9ecdbe1d4bad4e', 0, NULL, NULL, NULL, NULL, false, false, 1796083200179244, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('outcome', 1, 'call', 'd3e109c0022beaf62486439217c7ed0f', NULL, NULL, NULL, 'unknown', 'transfer', 'b67cacdd200af73b3138a55116253ea9', false, 'fb000ea0a943b22af1297f2b2ae3ef36', '{"order":"D4","amount":40}', NULL, NULL, '[]', NULL, NULL, '42f62d405efa82e9', 1, '1ecc89759d20aec17b978522', NULL, NULL, NULL, false, false, 1796083200188078, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('sample', 1, 'call', 'fa81638e1558254e86c5d97223342786', NULL, NULL, NULL, 'done', 'invoice', '80bd0139a5574ed278db1223c9ae10cc', false, '7b5a426f387af914581dc6facf9cabad', '{"order":"E5","amount":50}', NULL, NULL, '[]', NULL, NULL, NULL, 1, 'f3de86389b90fe821fb6e411', NULL, '"invoice 50 on E5"', NULL, false, false, 1796083200196513, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('approval', 2, 'call', 'c7a0602255142e2dd2d6dbb5fd2795dd', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'ab1519dc59eca87e0d1594bc3f56814d', '{"order":"订单-1","amount":200}', '{"order":"订单-1","amount":250}', NULL, '[]', NULL, NULL, 'b1031f79c7c56a9d', 0, NULL, NULL, NULL, NULL, false, false, 1796083200160811, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 1, 'message', 'goal', NULL, '{"role":"user","content":"Refund order F6"}', NULL, NULL, NULL, NULL, false, NULL, '{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200212479, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 2, 'message', 'reply1', NULL, '{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}', NULL, NULL, NULL, NULL, false, NULL, '{}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200223077, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 3, 'call', '2.0', NULL, NULL, NULL, 'waiting', 'refund', '2c9d9bab0fe160ff8ad640d78e74a8f6', false, 'f490c336154d1d9e6698a974e0140cce', '{"order":"F6","amount":600}', NULL, NULL, '[]', NULL, NULL, '34b0f5e417441659', 0, NULL, NULL, NULL, NULL, false, false, 1796083200223077, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_steps VALUES ('agent', 4, 'message', NULL, NULL, '{"role":"user","content":"Be brief"}', 'ana', NULL, NULL, NULL, false, NULL, '{"note":"guidance","priority":0,"source":null}', NULL, NULL, '[]', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, false, false, 1796083200226313, NULL, NULL, NULL, NULL);
INSERT INTO public.signoff_tools VALUES ('2c9d9bab0fe160ff8ad640d78e74a8f6', 'refund', '{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200154178);
INSERT INTO public.signoff_tools VALUES ('bd6ed36f902b667ca5cacbde7d338419', 'quote', '{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200171279);
INSERT INTO public.signoff_tools VALUES ('bc259b8e06fb9e14469c83455ebcacc9', 'ask_person', '{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}', 1796083200179244);
INSERT INTO public.signoff_tools VALUES ('b67cacdd200af73b3138a55116253ea9', 'transfer', '{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}', 1796083200188078);
INSERT INTO public.signoff_tools VALUES ('80bd0139a5574ed278db1223c9ae10cc', 'invoice', '{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}', 1796083200196513);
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
CREATE INDEX signoff_runs_waking ON public.signoff_runs USING btree (agent, resume_at) WHERE (resume_at IS NOT NULL);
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
