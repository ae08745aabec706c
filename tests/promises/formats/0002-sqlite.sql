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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200599977,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','b8z-y7CoMwi98OKGzJ5pag','91e56c7a81fc6d9069ff19892403412b78da4a523c9dabf1d44962b436bbd0d4');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200702808,NULL,NULL,NULL,'{"goal":"The approval"}','giIZTn-MEYlOEBFRct2QeA','0c792f5ea3ed4b92f1510b1a6aabeef8440ed59969041370cee9ac6974412d64');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200716323,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','DGXMjXEo3WosZ69GgWTgxg','0a4b3249be84f34311bf099fac04b0aec4165de04d069027ef83991df6dfcdaf');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200752431,NULL,1,NULL,'{"tool":"refund"}','Vaeg7ykvN1BjP0XcqlPsfg','1b13d8f75469137cf26425d38a99270bfd3dc11b8f1fce167441cd309bad977b');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200756124,NULL,2,'1576a8865db6efed','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','GcLoyA6_W4DzT_yOAKwmyA','6931e5d214a78e351fba68f0f14a24b12b5a8363bb1aedbdbec165456d1e2324');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200756124,NULL,NULL,NULL,'{}','S2I3ge9FsshT9nrUBboFVQ','152717903227d15401fc60f9ce7ec93d1a53f1af249da0516de4c58424e82f01');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200777554,NULL,NULL,NULL,'{"goal":"The verification"}','AGfuL1Q9ShO259jB1QSDDA','2a8605fa8182fec45c73ca068286be4f27802f1550cd6317eb49d5e3d94c019a');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200781154,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','3nPA3TknbJmNYQq_AgcYtw','49c6f687ac7542b635e18e4a97df7e44f13d5dd6e382ce7669bb779be91a601e');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200783871,NULL,1,'1562d797dfbf7fb2','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','UFXzyfJQufn2Bf6Yvam8gA','6041b08da20a8672c4baa95bfcbf767804f61866921cbeb13e8434cb6f2bf5f7');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200783871,NULL,NULL,NULL,'{}','AFoQcFSuUvYgI5nldbHVYQ','cf0c792d918362ea848a283caf6e2b42275e8f6042ef8498e5263a5f9e9ee8e8');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200788063,NULL,NULL,NULL,'{"goal":"The question"}','STPepr-jX1_eWDTM2w6MxA','2de68636a9954ee5c48b18becc0689fe58effcea571567866f45ebec1b2df099');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200790306,NULL,1,'0a659604c36cc340','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','vNdLNkRflgbgak0XmBtB7w','0ff803bf6fb9f9850a2281c5db3afb2bbd1a28923f776fa79c8928a973aae0a5');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200790306,NULL,NULL,NULL,'{}','PuG60fj2oes9HzcgM1JfgA','ad30ec220cf1e4b26ab7c0b135aab7138e389565c4054f30aa06872e1e9601a8');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200795829,NULL,NULL,NULL,'{"goal":"The outcome"}','g6dqaJv1Zr9RE3485gr3rg','86dd79e24118c90df86cb277235d6221ad470e9f1b2d648710263180a4b4d45d');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200799136,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','DNx02juAVuF98XkkxF_i0Q','8415b1274479e1cb8eddbe80ff5631ed69d5e6cc34b67be048fd223d7fbe254f');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200801483,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','hFvvScpZRIpRnhI4DyI1uA','4629dc778a73677bf129234515c64e0a6604c009efb23719ce048febc16f4167');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200801483,NULL,1,'5cbfef83053e988a','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','7HnwKxsQUzrGptZe1gzeQQ','1f37cf7ef7c2ef3d654724c93b91aec860a807485d02c4569220e767657321a2');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200801483,NULL,NULL,NULL,'{}','5IDiI2Na3OUeMD_goDD3WQ','5eab21093de5994ffcc99ae561826cb72d182df1052cee23dde526f4161a8ef9');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200805204,NULL,NULL,NULL,'{"goal":"The sample"}','EmD1cL_E44jE-ytXaPvheQ','57144aea6b257252a20a6607b8c48fcf94a595e055aa86b8b4833db9ed9088eb');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200808540,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','tcI3eaG7Q9xLHKWWzjSDeA','1d4ae993564f796820b2ecc4cb1d48aaf41179750a3da3f8e8c9183e212ca646');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200813556,NULL,1,NULL,'{"tool":"invoice"}','kPiAdytWvwB1GQoHFz1d0Q','1e9e905c3a9bca5d2a7af1718f8d05b388126ad49e690683cff2ea47caaac5aa');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200813556,NULL,1,'bc2235077b89329e','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','Lh6GLKgHJxhPG3SU5zszKA','437997935626495ad93d858ce198e284ff09e4200014d8546f2cb90c3d60a8eb');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200817977,NULL,NULL,NULL,'{}','TCrBXvJHWx5VYfXxTpEm1A','50ef829e7968ee7e45b471bc50f4b5b47baab1275c632b5cac4f17702947c0b4');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200827785,'ana',2,'1576a8865db6efed','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','FAYvok5LYRbJqYB61E5MAQ','fa1731bba5be9c93cdc946530e743ec8510b13467aeddc28e21ea235e1e1503e');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200827785,NULL,2,'1576a8865db6efed','{"reviewers":"finance","stage":2}','wHcRR_sSB2jCgCMtEx5vyw','9b0e9891d99da7de4981ae83dee08e2ff56ab3afe191c1629833ea733d29dfd3');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200836851,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','57hZmK1SeeHXBjAqKn9FDg','9492a662093d60ef0d60bb26733314d71f08aa90c1f0a92d553dd093d1e87894');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200842239,NULL,2,NULL,'{"role":"assistant"}','0MgamTs73YCTGIfaCnbzLg','a34f26904bbdf0ab0214c36c80a04550cf6533182433c34351703788a953e293');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200842343,NULL,3,'48b12e98ea834201','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','SbVxM5G9236J205kfKXwQQ','3330c3249f27b4988a5b460051629dd0556650f4ed1b52627d6e45fc49979cc2');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200842343,NULL,NULL,NULL,'{}','jielZtWw4EqoZ4yTh_lApw','d74db48e4d6f46881506f1498a819ba3a8235bc08fdf6c0ff5d71914afe68d1b');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200848734,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','Cv-oCUQ0cfBW3nxUnEi5gg','57613c5328973626bac7acd98661055cc20c92dc0de5dd6df57efc1fa2002365');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200850507,'ana',NULL,NULL,'{"via":"python"}','ltCl5wnOfQRDaIqXTblndg','58988c6845b4a5baafad651891d8a2efbd8ef6d7aa0c15b09eeb189e9daf8f46');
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200599977);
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
INSERT INTO "signoff_reviews" VALUES(1,'1576a8865db6efed','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.827785Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083200756124,1796688000756124,1796688000756124,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'1562d797dfbf7fb2','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200783871,1796688000783871,1796688000783871,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'0a659604c36cc340','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200790306,1796688000790306,1796688000790306,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'5cbfef83053e988a','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200801483,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'bc2235077b89329e','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200813556,1796688000813556,1796688000813556,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'48b12e98ea834201','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200842343,1796688000842343,1796688000842343,NULL);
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
	updated_at BIGINT NOT NULL, unread TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'9b0e9891d99da7de4981ae83dee08e2ff56ab3afe191c1629833ea733d29dfd3',NULL,NULL,NULL,NULL,1796083200702808,1796083200827785,NULL);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'cf0c792d918362ea848a283caf6e2b42275e8f6042ef8498e5263a5f9e9ee8e8',NULL,NULL,NULL,NULL,1796083200777554,1796083200783871,NULL);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'ad30ec220cf1e4b26ab7c0b135aab7138e389565c4054f30aa06872e1e9601a8',NULL,NULL,NULL,NULL,1796083200788063,1796083200790306,NULL);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'5eab21093de5994ffcc99ae561826cb72d182df1052cee23dde526f4161a8ef9',NULL,NULL,NULL,NULL,1796083200795829,1796083200801483,NULL);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'50ef829e7968ee7e45b471bc50f4b5b47baab1275c632b5cac4f17702947c0b4',NULL,NULL,NULL,NULL,1796083200805204,1796083200817977,NULL);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'58988c6845b4a5baafad651891d8a2efbd8ef6d7aa0c15b09eeb189e9daf8f46',NULL,NULL,1796083200848734,NULL,1796083200836851,1796083200850507,NULL);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, 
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
	updated_at BIGINT NOT NULL, moved_to TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'91e56c7a81fc6d9069ff19892403412b78da4a523c9dabf1d44962b436bbd0d4',1796083200599977,NULL);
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
	created_at BIGINT NOT NULL, holder TEXT, overtaken TEXT, result_type TEXT, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'SezJAMua2gdFVUL-',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200716323,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'1576a8865db6efed',0,NULL,NULL,NULL,NULL,0,0,1796083200756124,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'1562d797dfbf7fb2',1,'OO0Frg0LtcxzQQt1',NULL,NULL,NULL,0,0,1796083200781154,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'0a659604c36cc340',0,NULL,NULL,NULL,NULL,0,0,1796083200790306,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'5cbfef83053e988a',1,'etI5KpzfBzcYhyWv',NULL,NULL,NULL,0,0,1796083200799136,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'PyLW6EngK1jQqFxJ',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200808540,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200836851,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200842239,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'48b12e98ea834201',0,NULL,NULL,NULL,NULL,0,0,1796083200842343,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200848734,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200722125);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200781617);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200791894);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200799351);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200808790);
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
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
COMMIT;
