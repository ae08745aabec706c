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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200418095,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','dGRSnjuak4QI74hdfFPoBA','54be9b8f66b50ac57523e4dcd7d745e801e163516c2c1081713aebf7e42f678d');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200495769,NULL,NULL,NULL,'{"goal":"The approval"}','uYRGD1lOrFvAFB6rRE20gA','76e0d90994c048ad0526413f5da8b7c8264271bc77a811ff2bab8afc99e6a89d');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200505390,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','KFwJ2lM-d27eZHPlp4lUyw','d1ba7f534003f21f6f5436b5a623996e7c9793de47d18a66b2ba5d352333eea8');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200531219,NULL,1,NULL,'{"tool":"refund"}','saa_lD2jhs_m6U2TGOBVOw','338faeca6d3b83c9a7d80c731fabc2d22d3b80767a6dcb35efee9432f3c9fb87');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200533382,NULL,2,'c03ede20acad0c72','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','Zcw3RI9NtK-hbRYdfh0Kfg','2139b2cc7af0fd59ed4a6fba992d8a3747fc8a73b352348886370ac8b37d152c');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200533382,NULL,NULL,NULL,'{}','ebigdJx5rTiyzB8WgY_wIQ','c0cd794290358afc785a6a0f8d9d516869588bcf6fd7fbbff0b9a27a971ff438');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200546283,NULL,NULL,NULL,'{"goal":"The verification"}','UMhowF9pBQK3ygngUgdxTw','a7b4b544f1678843a98ef5aaeb5f45e6dd0205de4824ee3df8fe0447474e0b51');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200548936,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','5yOdO1c9bWsIHk_bXbwRTg','b5c65a5b2c414ba1674a518e683d608a9a448174aa9a115c1b9951fc0c84ac09');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200550700,NULL,1,'827a7f7daf7e9d3a','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','OJYYl1R0uS65OsS3MPHsDw','7cb6b0416ea0e60f7c3157fd228a31e51e9482ae92a5083604b45f50250cdedb');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200550700,NULL,NULL,NULL,'{}','8Zg4XDtcI9kfFdLE0gxSlg','e12b2aaeb1729da2237cfb6b431cc3492caa421d388ff939bfc8dfa83cd3a971');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200553654,NULL,NULL,NULL,'{"goal":"The question"}','qqS16zadMQFhmUa99PUPkg','63280ebce2907b42df9701b173328cbde260330bd0d461eec90fc0355a19522e');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200555180,NULL,1,'c6301947eddb8fef','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','ULz0fLSW-BhhK4xk4QKOyA','5337b56927045943a556a8fd2bbc518fa5c787554b6d8d055154638ab13d6306');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200555180,NULL,NULL,NULL,'{}','nX60SpPHyT2FZluA02c26Q','a19c788e1a4d3b5a352aaf3604c04c7eef91e03535a84eda185c3c06cd0d46bf');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200559004,NULL,NULL,NULL,'{"goal":"The outcome"}','PGCKIQ9QZJnuTG2vUW9-Rg','ecc1ee678dfa898d98ce313af4629f3caa4afd05f91689f4371c5761bd389bcb');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200561646,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','dKbItEKdS5bTT0dLPzNC0g','b4ab12138b63c14e768d113830df0df9c069df07e35f14843735eab1646949ff');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200563123,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','S0ihdCYpDHcsi-K0CBnh7Q','c836cde31b60acdc15ba66a715dae79a6e339d0c91b55369cb3161e9d22ee175');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200563123,NULL,1,'04422a6a75c7b293','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','eY7H40_WhDEuJf7LILcafw','c10a7f00f8d06cb0b38be2d3a46fe2e08ff2e13815a8ae4d695dca6e16dcd2ee');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200563123,NULL,NULL,NULL,'{}','HHUjGqqbHVXqNfMKyfrgMQ','a1575434028b5fb1697fc893be91acddfb610f6909eb22b3d375f191acf85dc2');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200565320,NULL,NULL,NULL,'{"goal":"The sample"}','S3Mno-agbkL7Azo9QJV_yA','160fc79b09d99ee65f168d8ca281dd08ac87c218374984eed6f918bfffc6db24');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200567589,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','7P4yWIzyc9i6DRo-P2C6kg','b5b512036141eaec8ac876fe9147709be0a4cd080f263bbb443dffaec7629017');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200571020,NULL,1,NULL,'{"tool":"invoice"}','KDFPjOayUzt0kjk094ABVQ','ef8d43cf2717907e088f4e0b9439f295d857e073b063dbf69b2f17e0ecc410d5');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200571020,NULL,1,'9069c17a8d6ddf2d','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','RHi4hL06SeS-V4lqSvX-Iw','72c05489e69a19adbdf99564abdb471c8529ebbe0e77597a75b85829b415b3f0');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200573823,NULL,NULL,NULL,'{}','rNhdPz9tbIiSA7v7WWfUgQ','d13835377dcaed22295659a34278533f4b7aa3efd5f2b373799a330ab7f2c367');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200580925,'ana',2,'c03ede20acad0c72','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','JzG-Mx1sANK60GJ33TIZUA','b32d5daad16b535a4fca125660fab5df84e5c530375ee5cad65ac4edbe5d826b');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200580925,NULL,2,'c03ede20acad0c72','{"reviewers":"finance","stage":2}','7WmclsucG_g3rvswQYZifQ','a74859c349edd20f766155a4a84614bbddd96daf0df24d0400eb64b213e0673a');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200588287,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','-bmQfb79P0htyc1KzloxUA','a9c0a69d8d7e54e2d9006c2ed0c2a22290d2c4b64527945f6fc26e4efa9066ab');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200593851,NULL,2,NULL,'{"role":"assistant"}','X5NTtMvW63EHuVbBk1KoaA','da4a231840c4ee39e8a524fc666d85cc87a65888b6f4ad900f1e4785ae4885ff');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200593982,NULL,3,'85970bbc2799f02c','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','quQcLn6hH6BVhq0UUlsd-w','2186707692cb99c9491e615201fce8dddebb26e1d209211162f0cb72d777ddd5');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200593982,NULL,NULL,NULL,'{}','hMiiN-NrbYi8ywwjcaZDTw','c16704407d4fce4019822398aa5ced87a11ae8d07560a5f31be672d0db271eeb');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200601671,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','IStcht8vwP9nGcTQXdAf2A','7d81824f16895966402554d49acd97e48aa798650ada9b3d9f225073a7e5790b');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200604012,'ana',NULL,NULL,'{"via":"python"}','RZXb6dmQ3fMsu7xnUzAO6Q','ba108b3b2ad784590d5ee7877b9c9a2690f86a8afb82f888979de6430c244414');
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200418095);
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
INSERT INTO "signoff_reviews" VALUES(1,'c03ede20acad0c72','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.580925Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083200533382,1796688000533382,1796688000533382,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'827a7f7daf7e9d3a','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200550700,1796688000550700,1796688000550700,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'c6301947eddb8fef','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200555180,1796688000555180,1796688000555180,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'04422a6a75c7b293','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200563123,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'9069c17a8d6ddf2d','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200571020,1796688000571020,1796688000571020,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'85970bbc2799f02c','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200593982,1796688000593982,1796688000593982,NULL);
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
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'a74859c349edd20f766155a4a84614bbddd96daf0df24d0400eb64b213e0673a',NULL,NULL,NULL,NULL,1796083200495769,1796083200580925,NULL);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'e12b2aaeb1729da2237cfb6b431cc3492caa421d388ff939bfc8dfa83cd3a971',NULL,NULL,NULL,NULL,1796083200546283,1796083200550700,NULL);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'a19c788e1a4d3b5a352aaf3604c04c7eef91e03535a84eda185c3c06cd0d46bf',NULL,NULL,NULL,NULL,1796083200553654,1796083200555180,NULL);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'a1575434028b5fb1697fc893be91acddfb610f6909eb22b3d375f191acf85dc2',NULL,NULL,NULL,NULL,1796083200559004,1796083200563123,NULL);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'d13835377dcaed22295659a34278533f4b7aa3efd5f2b373799a330ab7f2c367',NULL,NULL,NULL,NULL,1796083200565320,1796083200573823,NULL);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'ba108b3b2ad784590d5ee7877b9c9a2690f86a8afb82f888979de6430c244414',NULL,NULL,1796083200601671,NULL,1796083200588287,1796083200604012,NULL);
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
	updated_at BIGINT NOT NULL, frozen TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'54be9b8f66b50ac57523e4dcd7d745e801e163516c2c1081713aebf7e42f678d',1796083200418095,NULL);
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
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'ktxoyCGNVU9PRnM3',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200505390,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'c03ede20acad0c72',0,NULL,NULL,NULL,NULL,0,0,1796083200533382,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'827a7f7daf7e9d3a',1,'VDmD08sV2PED7AW_',NULL,NULL,NULL,0,0,1796083200548936,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'c6301947eddb8fef',0,NULL,NULL,NULL,NULL,0,0,1796083200555180,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'04422a6a75c7b293',1,'AQIb8hmWcIYEQO-5',NULL,NULL,NULL,0,0,1796083200561646,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'yLq9KZKXr1h4iJyv',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200567589,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200588287,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200593851,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'85970bbc2799f02c',0,NULL,NULL,NULL,NULL,0,0,1796083200593982,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200601671,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200509771);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200549090);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200556226);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200561788);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200567738);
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
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, wake_at) WHERE wake_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
COMMIT;
