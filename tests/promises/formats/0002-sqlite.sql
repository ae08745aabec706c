BEGIN TRANSACTION;
CREATE TABLE signoff_absences (
	person TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	stand_in TEXT, 
	actor TEXT NOT NULL, 
	PRIMARY KEY (person)
);
CREATE TABLE signoff_brakes (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_cards (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	decides BOOLEAN NOT NULL, 
	reference TEXT, 
	shown TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_channels (
	id TEXT NOT NULL, 
	lease TEXT, 
	lease_until BIGINT, 
	calls TEXT NOT NULL, 
	paused_until BIGINT, 
	worked_at BIGINT, 
	failing_since BIGINT, 
	error TEXT, 
	connection_error TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_credentials (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	user_id TEXT, 
	agents TEXT NOT NULL, 
	label TEXT, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	used_at BIGINT, 
	revoked_at BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (hash), 
	FOREIGN KEY(user_id) REFERENCES signoff_users (id)
);
CREATE TABLE signoff_deliveries (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	job TEXT NOT NULL, 
	subject TEXT, 
	event TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	review_id TEXT, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	error TEXT, 
	created_at BIGINT NOT NULL, 
	due_at BIGINT, 
	ended_at BIGINT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
CREATE TABLE signoff_embeddings (
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (run_id, step)
);
CREATE TABLE signoff_events (
	id INTEGER NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	actor TEXT, 
	step INTEGER, 
	review_id TEXT, 
	data TEXT NOT NULL, 
	salt TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200472390,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','JT5ilcTeLNZ69nd523Vb6Q','9456a4153d22a108b42a85ba674556a2abb11098891cfa2aca23f2ad07c3bc75');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200552125,NULL,NULL,NULL,'{"goal":"The approval"}','2L-Bs2JiiZrn6jmkYdyPTQ','a27df02ea2d280f0ef580738153239b86bae803a0702eb5430e2f24b25849ecb');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200562359,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','Dm6PDp2Eik1gvgtLJKfIuA','d273972a70d8c3c6893e17cdec7d90fbe6edb2924dba73106a43ee0a847cfad9');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200584666,NULL,1,NULL,'{"tool":"refund"}','ThLnHNhj6zASoIyB29cAyA','583fa25cb35f3d1ba546bd258abd8db3722c1bc42124101bef6dcbfa9d02ebd9');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200586841,NULL,2,'255c351a3ad1a728','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','ESZwy0s_Ejtjy9YGX6nM8w','ec3085a598a61a253fb4dd1d4e339d254621328582c458b00cf3acdfe86ff834');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200586841,NULL,NULL,NULL,'{}','EqVIf2b0v5nE5IHbvjsMKQ','1a35a1a488f7ae2156cfe5b202418e2ac3e41df6d8fbc362eef2b76970c9ced6');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200600336,NULL,NULL,NULL,'{"goal":"The verification"}','vtU1ve83JD-2R9uGn52lIw','a4e935597eb1069845b447737d242f094f1757cfde746a6dd6851d045fc111ba');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200602886,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','rJ3-kltOjzNxBJAunAKVcg','bc1d9eaedc13fe13c9d99ca13a0db9d0af66c4f2462635f1716ba226d9a5cc28');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200604672,NULL,1,'ce4d3c0b4f79959b','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','wc5GxyKsRXqrtxU8ZyGY1w','e9435bdecf3b20f139636f3c8809801a1333e304aab693ae34f1e03345d88ee1');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200604672,NULL,NULL,NULL,'{}','F9zHdBRq9AEwAEmgra2sFw','1e07b61856a27a13a71bc40f566fe628140cf3df8714c5eb9fa905b23dd84abb');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200607883,NULL,NULL,NULL,'{"goal":"The question"}','FWWaSwxQguVciBNI__S3Nw','602a707f273aea4ec4829dce93951cb97ff54bc7d330f6763a38e7b109b2ea76');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200609537,NULL,1,'4bbf34d412b13e5b','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','T_1et_eNKxKE56spdsmWHA','062471d66c43e28ccc5d4e234d3a14cf785e1424196b5e9fd2e67a6c40f893f5');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200609537,NULL,NULL,NULL,'{}','JytJRiLzzdn1XBkche1gWg','dbb8e878c6a92bb5b6ff5090bb4baa8d5962fe29f0f0c779316b614ed981eeea');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200613662,NULL,NULL,NULL,'{"goal":"The outcome"}','hLaWt4vfzwy-1ckUrQ1Gnw','86b4aa4c66384ee884ca3746ee2746786cd881cb3cb90306e7a22b56129c5739');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200615841,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','zsT46HkY_RWCjgABtyw0gg','6f66145d64d475a2b38637efba1a1bd09dd718dc526a219e4f7a2955635335be');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200617236,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','eTUqqqh_R0fKL_Ltv0zViQ','3a87efad34d109166229e4910ede96f6bea0e15eea36ae6b89764835cd72e5e3');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200617236,NULL,1,'7274050a0bdb8bc7','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','IOAnAhJvqJ8yHUzPSZtBlQ','a26accc5f650cf9a7ba299cdeb388e0cc5bb688306beef6e76bb291d1ec9039c');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200617236,NULL,NULL,NULL,'{}','dlLwsQmDW6a6EstaAMTyYw','495377ea648931eb06e3587c2b30d4d4fad6063413b4406f65b4b54395700781');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200619545,NULL,NULL,NULL,'{"goal":"The sample"}','rG2p2G06V-aFqZ8iuldfwQ','40deb636bc758c1cb908b34921ec92e1d6540bffb08006586c9b5d87ef6fff10');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200623051,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','yrUIesCoNCa5me8giMqQBA','be34c508b62e6609d824b21cceb1317763547e017de13c96c89e9441f72c7b35');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200626220,NULL,1,NULL,'{"tool":"invoice"}','j_rWgRTkWENWWupAXIhJnQ','46db05d41bda1a060e31e4b87ede3b32e90291babbcd8a8b020d9548fed9be28');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200626220,NULL,1,'2446793164d7974f','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','8kHMKBSk5xm8Lpj5QI9JJg','b3c1c290cc2c8c5ae0b109d5eba72b032924e05052cc8b49257cb5fcb63616fa');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200628498,NULL,NULL,NULL,'{}','8mc3oMIgVHnkewiQBsGgeQ','f33ab09248a16f1d7f0e320d044815fdc5d60ecc8ddfab2ff254f212eb2edc82');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200633126,'ana',2,'255c351a3ad1a728','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','sor-JlmfugKDQgTuNMYPXQ','3cc0cfdfe2d3b5486665e598fd094f3f8bf4f30a12566d0caed39bfb345646cc');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200633126,NULL,2,'255c351a3ad1a728','{"reviewers":"finance","stage":2}','8T9zMj6cbeBpK3tVFC5Ipw','ef5c716a504494db9fb596aedc78d1fc35bb772d35472300719228a897778aa7');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200638915,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','2bQE9_LBS3hmpbi_uOoqCw','d97ae46bc4273536691da426104fe6a3ddbb3f9acc33b87ca70710f03ee99fc2');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200643042,NULL,2,NULL,'{"role":"assistant"}','Hb9tOeJUz9exIT8zKvSRoA','56a374f62335cba03e14847b2a22508303a68433847fb99fd84e50a1b1baae31');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200643117,NULL,3,'f8c43f87837a719c','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','8PF_U8zvl7j0UK4y0FwP8w','7242cf50297c0bf74537b41104bef0e6bd86eda5fadc1626826480e682bf06dd');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200643117,NULL,NULL,NULL,'{}','Q1O6XMIAcu2CKh99AtQYTw','b7c52da1d7ab8befbde37237aa5f93856b4bd9ada7a25a0f84e6b9b31d341344');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200648794,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','DYOi0YIt6-XN77iwyzGs_w','4959a0722b7d8a667c4b54ad73d8926a88713c832ae7483978e06eef28aced4f');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200650757,'ana',NULL,NULL,'{"via":"python"}','D3rHuIh_GeCrqDqYdgOHlQ','ce7280fe0cf8e64498ce4436513f2f947138f2f897a41248a2999987de68e55f');
CREATE TABLE signoff_grants (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	condition TEXT, 
	uses INTEGER NOT NULL, 
	used INTEGER NOT NULL, 
	calls TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	comment TEXT, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	revoked_by TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
CREATE TABLE signoff_handovers (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	form TEXT, 
	instance TEXT, 
	created_at BIGINT NOT NULL, 
	check_at BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_keys (
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_keys" VALUES('cce2ab255837b8274c82df8da3f046516096dadee9ff377ce0e86e39fb5b3800','sample',1);
CREATE TABLE signoff_links (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	used_at BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_marks (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_marks" VALUES('policy-files','[{"host": "vm", "path": "./policy.yaml", "policy": "911062216b2474fd70155a6a9a62147d"}]');
INSERT INTO "signoff_marks" VALUES('name-tool/refund','');
INSERT INTO "signoff_marks" VALUES('name-tool/invoice','');
INSERT INTO "signoff_marks" VALUES('name-tool/quote','');
INSERT INTO "signoff_marks" VALUES('name-tool/transfer','');
INSERT INTO "signoff_marks" VALUES('name-agent/support','');
CREATE TABLE signoff_memberships (
	group_name TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	PRIMARY KEY (group_name, user_id), 
	FOREIGN KEY(user_id) REFERENCES signoff_users (id)
);
CREATE TABLE signoff_outbox (
	id INTEGER NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_outbox" VALUES(1,'',1);
INSERT INTO "signoff_outbox" VALUES(2,'approval',1);
INSERT INTO "signoff_outbox" VALUES(3,'approval',2);
INSERT INTO "signoff_outbox" VALUES(4,'approval',3);
INSERT INTO "signoff_outbox" VALUES(5,'approval',4);
INSERT INTO "signoff_outbox" VALUES(6,'approval',5);
INSERT INTO "signoff_outbox" VALUES(7,'verification',1);
INSERT INTO "signoff_outbox" VALUES(8,'verification',2);
INSERT INTO "signoff_outbox" VALUES(9,'verification',3);
INSERT INTO "signoff_outbox" VALUES(10,'verification',4);
INSERT INTO "signoff_outbox" VALUES(11,'question',1);
INSERT INTO "signoff_outbox" VALUES(12,'question',2);
INSERT INTO "signoff_outbox" VALUES(13,'question',3);
INSERT INTO "signoff_outbox" VALUES(14,'outcome',1);
INSERT INTO "signoff_outbox" VALUES(15,'outcome',2);
INSERT INTO "signoff_outbox" VALUES(16,'outcome',3);
INSERT INTO "signoff_outbox" VALUES(17,'outcome',4);
INSERT INTO "signoff_outbox" VALUES(18,'outcome',5);
INSERT INTO "signoff_outbox" VALUES(19,'sample',1);
INSERT INTO "signoff_outbox" VALUES(20,'sample',2);
INSERT INTO "signoff_outbox" VALUES(21,'sample',3);
INSERT INTO "signoff_outbox" VALUES(22,'sample',4);
INSERT INTO "signoff_outbox" VALUES(23,'sample',5);
INSERT INTO "signoff_outbox" VALUES(24,'approval',6);
INSERT INTO "signoff_outbox" VALUES(25,'approval',7);
INSERT INTO "signoff_outbox" VALUES(26,'agent',1);
INSERT INTO "signoff_outbox" VALUES(27,'agent',2);
INSERT INTO "signoff_outbox" VALUES(28,'agent',3);
INSERT INTO "signoff_outbox" VALUES(29,'agent',4);
INSERT INTO "signoff_outbox" VALUES(30,'agent',5);
INSERT INTO "signoff_outbox" VALUES(31,'agent',6);
CREATE TABLE signoff_policies (
	id TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_policies" VALUES('911062216b2474fd70155a6a9a62147d','{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}');
CREATE TABLE signoff_publications (
	seq INTEGER NOT NULL, 
	policy_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	actor TEXT, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200472390);
CREATE TABLE signoff_receipts (
	id TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_reviews (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	agent TEXT, 
	tool TEXT NOT NULL, 
	tool_id TEXT NOT NULL, 
	args TEXT NOT NULL, 
	proposed_args TEXT, 
	result TEXT, 
	agent_reason TEXT, 
	confidence FLOAT, 
	preview TEXT, 
	message TEXT, 
	parents TEXT, 
	exchanges TEXT, 
	ask_at BIGINT, 
	risk FLOAT, 
	advice TEXT, 
	recommends TEXT, 
	advise_at BIGINT, 
	terms TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	reviewers TEXT, 
	audience TEXT DEFAULT '' NOT NULL, 
	via TEXT, 
	assignee TEXT, 
	escalated_to TEXT, 
	flag TEXT, 
	progress TEXT DEFAULT '[]' NOT NULL, 
	announced TEXT DEFAULT '[]' NOT NULL, 
	decisions TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	due_at BIGINT, 
	closed_at BIGINT, 
	PRIMARY KEY (seq), 
	UNIQUE (id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_reviews" VALUES(1,'255c351a3ad1a728','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.633126Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083200586841,1796688000586841,1796688000586841,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'ce4d3c0b4f79959b','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200604672,1796688000604672,1796688000604672,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'4bbf34d412b13e5b','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200609537,1796688000609537,1796688000609537,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'7274050a0bdb8bc7','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200617236,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'2446793164d7974f','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200626220,1796688000626220,1796688000626220,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'f8c43f87837a719c','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200643117,1796688000643117,1796688000643117,NULL);
CREATE TABLE signoff_risk_models (
	id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_runs (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	held BOOLEAN NOT NULL, 
	own_hold BOOLEAN NOT NULL, 
	kind TEXT, 
	input TEXT, 
	agent TEXT, 
	owner TEXT, 
	goal TEXT, 
	first_goal TEXT, 
	guidance TEXT NOT NULL, 
	conversation TEXT, 
	parent_id TEXT, 
	parent_step INTEGER, 
	effects TEXT, 
	requested_by TEXT, 
	context TEXT NOT NULL, 
	output TEXT, 
	error TEXT, 
	steps INTEGER NOT NULL, 
	events INTEGER NOT NULL, 
	head TEXT NOT NULL, 
	lease TEXT, 
	lease_until BIGINT, 
	wake_at BIGINT, 
	erased_at BIGINT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'ef5c716a504494db9fb596aedc78d1fc35bb772d35472300719228a897778aa7',NULL,NULL,NULL,NULL,1796083200552125,1796083200633126,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'1e07b61856a27a13a71bc40f566fe628140cf3df8714c5eb9fa905b23dd84abb',NULL,NULL,NULL,NULL,1796083200600336,1796083200604672,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'dbb8e878c6a92bb5b6ff5090bb4baa8d5962fe29f0f0c779316b614ed981eeea',NULL,NULL,NULL,NULL,1796083200607883,1796083200609537,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'495377ea648931eb06e3587c2b30d4d4fad6063413b4406f65b4b54395700781',NULL,NULL,NULL,NULL,1796083200613662,1796083200617236,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'f33ab09248a16f1d7f0e320d044815fdc5d60ecc8ddfab2ff254f212eb2edc82',NULL,NULL,NULL,NULL,1796083200619545,1796083200628498,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'ce7280fe0cf8e64498ce4436513f2f947138f2f897a41248a2999987de68e55f',NULL,NULL,1796083200648794,NULL,1796083200638915,1796083200650757,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_signing_keys (
	id TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_state (
	id TEXT NOT NULL, 
	policy_id TEXT, 
	risk_id TEXT, 
	events INTEGER NOT NULL, 
	head TEXT NOT NULL, 
	updated_at BIGINT NOT NULL, frozen TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'9456a4153d22a108b42a85ba674556a2abb11098891cfa2aca23f2ad07c3bc75',1796083200472390,NULL);
CREATE TABLE signoff_steps (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	"key" TEXT, 
	within TEXT, 
	message TEXT, 
	actor TEXT, 
	status TEXT, 
	tool TEXT, 
	tool_id TEXT, 
	idempotent BOOLEAN NOT NULL, 
	fingerprint TEXT, 
	args TEXT NOT NULL, 
	proposed_args TEXT, 
	checks TEXT, 
	cautions TEXT NOT NULL, 
	reason TEXT, 
	confidence FLOAT, 
	review_id TEXT, 
	starts INTEGER NOT NULL, 
	claim TEXT, 
	claim_until BIGINT, 
	result TEXT, 
	problem TEXT, 
	again BOOLEAN NOT NULL, 
	abandoned BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, holder TEXT, overtaken TEXT, result_type TEXT, native TEXT, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'Jj5gIQeYVAXr5oFY',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200562359,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'255c351a3ad1a728',0,NULL,NULL,NULL,NULL,0,0,1796083200586841,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'ce4d3c0b4f79959b',1,'iKbvpuNDyc8ODxHK',NULL,NULL,NULL,0,0,1796083200602886,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'4bbf34d412b13e5b',0,NULL,NULL,NULL,NULL,0,0,1796083200609537,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'7274050a0bdb8bc7',1,'ucN_k3CtKjahxWrX',NULL,NULL,NULL,0,0,1796083200615841,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'xVR48JT743DPDMZm',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200623051,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200638915,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200643042,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'f8c43f87837a719c',0,NULL,NULL,NULL,NULL,0,0,1796083200643117,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200648794,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200564914);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200603054);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200610563);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200615984);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200623182);
CREATE TABLE signoff_users (
	id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	email TEXT, 
	disabled BOOLEAN NOT NULL, 
	password TEXT, 
	subject TEXT, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT signoff_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "signoff_version" VALUES('0002');
CREATE TABLE signoff_workers (
	agent TEXT NOT NULL, 
	id TEXT NOT NULL, 
	alive_until BIGINT NOT NULL, 
	listens BOOLEAN, 
	PRIMARY KEY (agent, id)
);
CREATE INDEX signoff_cards_review ON signoff_cards (review_id);
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
COMMIT;
