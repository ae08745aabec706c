BEGIN TRANSACTION;
CREATE TABLE signoff_absences (
	person TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	stand_in TEXT, 
	actor TEXT NOT NULL, since BIGINT, 
	PRIMARY KEY (person)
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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200496094,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','UBMPo52xinsN7sQgO7MEfw','5e5502ff573fff8e6098b5fbfad686b50a651c99efaaf0e009fc61aa03c5ef2b');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200547388,NULL,NULL,NULL,'{"goal":"The approval"}','iN9-c6XEU1wAE4txK001UA','ac8b74091c0b52b5afb99a3269687e9fd434fbe1e50c7d3d8ca607ed28590a72');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200554613,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','N09Yjbcbf-qzVRleJRlReA','bc31cc1191b59eac22436bebc93c928ffb971b25cf3697e1a513fe3b258f124c');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200571772,NULL,1,NULL,'{"tool":"refund"}','5gqZ59sCkdveEt7sdFfl2g','8741662baddbbed6e24560f40754f4e0ceb023ef4aec7db96500c71ebf153654');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200572917,NULL,2,'a9c1d4c52d285c85','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','8rs6rvEW8Lu3VhmoX5Tc-Q','5650e0f7f42a9db092aad0180c808a0e5ee453b27f5a945926833a378e916ac7');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200572917,NULL,NULL,NULL,'{}','gB2mx4GOnW-zoztSWdAS6w','1c2d0ad4a3bc883f874b91dee8b602586828df2a289e996a390ee1c7431886f1');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200580518,NULL,NULL,NULL,'{"goal":"The verification"}','ws35Zmu_zN5vCKEPAh4HmQ','c275cbcfd64da909149eecbe31275c3a5b18d75cf58dd6a922719b82519cc4ab');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200582528,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','0WI_bpMaxL2-VOcSHmkY2Q','5fc39cd7a6630d271066d188d70948dd64243f2c52f97847059788f627589687');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200583861,NULL,1,'eadf6e891cede3c0','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','44cIOyM9JLGA72Wb5C0_Ug','3b73bcae7ed4c47007e1bd7b6684d06773a6f1e03224a3f2741abdf243d14b0f');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200583861,NULL,NULL,NULL,'{}','lYRtGt0tdySrL910nFOToA','98b4f69dbba77aa970e27777bd47f04f40b11e36d0d7ebb0b93c8a7328452c92');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200585973,NULL,NULL,NULL,'{"goal":"The question"}','ichR5dgxnd6GmF0cmQ5kmg','1a9f7389df41b7ffaa42b2bbe196dcf276fa15a856f3cc2fcaa20ae9039b6727');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200587226,NULL,1,'ee5e4a2f89a5bfd4','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','A6Yh0LU0wRzsxAfZNcgkWw','92a325534c49bde177179f63a9e91054fbd75ab06d15f1566f00ad527590d75e');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200587226,NULL,NULL,NULL,'{}','gPCKL9X2tqeXJ7Wh5CA3YA','17b94c1573ea2da9413ce99074f2dfd354e2e5f78453e16b1e81d3317e9ec739');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200590225,NULL,NULL,NULL,'{"goal":"The outcome"}','9Nm-hyB1OMVP05jm1Zah_A','c1da81c0da6a9333960cb38e4a229139d7521328910f7c10304c38e30e59c3ed');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200591968,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','Y5zT31sGdGkpzKBDkG8N2A','22db1b05731dfcfa3b3c6cf93d05709b133db0ab5f498878886d5630cb21fdf1');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200593070,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','F0e2y-KIlg71nylxtrVa_w','bac2b59636fc2e093f6ee5f5c359c361439de0c2ea58f9240e1b4762a55ecced');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200593070,NULL,1,'b56061f548d71019','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','DWiRl8iGcTOu_BdlMBCVUA','b5cada35f925fdfebc0321891c4c1819c366ee3a2f38cf9f9738c58be262bdcb');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200593070,NULL,NULL,NULL,'{}','Rp3iw6dlFnfQWIwALngDIg','3eb9ac583cbce844a9ee233063acfff51ad2462ed9a18ddab5376dcf4e6c1dcd');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200595171,NULL,NULL,NULL,'{"goal":"The sample"}','614Kf37JLsj7VYe6532awg','46ca4ef3f9fb14ba00eb747434eb83981b88a79766cf86de40d49af73084e514');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200596949,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','YWKilUzDEFte3Bfi1q1tGA','084ea5981b49ce7e360078fd0885564900861dabcaca4eadcc56b4a58cebba60');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200599583,NULL,1,NULL,'{"tool":"invoice"}','ERUpX3qDeiMrhTEhfBTiMQ','6728cfa0e15a3ab7860468dd36f72c3d142e6006c2e09f0820d4ccccd54ddea8');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200599583,NULL,1,'95587589131d324d','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','UGbWw9SV9aFctKTWpVeWCA','489aa740b98c28d8be7d4d88f9773c2e1a965286511610ed7be142e863ad5699');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200600698,NULL,NULL,NULL,'{}','gHl6sgNtbuqXvGFoqGpJzg','cb50715bb28c4bc1dcf335a55829ea8889b4345fd469734588b6de9458fa1990');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200601652,'ana',2,'a9c1d4c52d285c85','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','ROGNo1y2iCgxRkSHQGoC6A','bc6c07419f83a355538be0b07989d67232a93cbc47713a5d2e6aff4ceae902b1');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200601652,NULL,2,'a9c1d4c52d285c85','{"reviewers":"finance","stage":2}','_cMY5K3OkF5aoD78J0SqWQ','97c9cc8e5f61ad48ca41e3b6a5972ad384cf0eaa4f59610be99f3965d723f9c4');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200606341,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','F4HQ8B0MvzSVdexazwTprA','4c246a08e8ec0c7b23a02c1c87c16bb8a6cba0ac8afd866540b660975e1aba49');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200610280,NULL,2,NULL,'{"role":"assistant"}','UxGB2bDYT9MZ943U10NYpQ','f82f50a6f19bdf7f7296aa574219bb1cc2ae6aa87ffee0f54ad754326fa0550f');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200610280,NULL,3,'e8dd7f2fbb195929','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','eNN_z33LOKxtBE4fxGRW-w','4d0a924755d9736532d853b70459394622291d1074bb9f21976bb776a0942ac8');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200610280,NULL,NULL,NULL,'{}','y9NeQ7U89XP0s8JwQBYksA','a26fdb01d7e66a3030e15297f9c941b5671e546a4ca913917a475054b538d517');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200613673,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','r9hszvg-NoViHkTw968mUA','0241f2cece7614cac46fdeb770f76e8fca8e191eed95db50d5034c879b7527ff');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200614953,'ana',NULL,NULL,'{"via":"python"}','8F8vy1Esz6h4Lj27CLHQ-Q','c6443f33d5c5c979f8f0d92a807935944084c6b3abd21978e77874cf9245c20c');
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
	revoked_by TEXT, role TEXT, 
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
CREATE TABLE "signoff_held_agents" (
	id TEXT NOT NULL, 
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
	user_id TEXT NOT NULL, folded TEXT, 
	PRIMARY KEY (group_name, user_id), 
	FOREIGN KEY(user_id) REFERENCES signoff_users (id)
);
CREATE TABLE signoff_outbox (
	id INTEGER NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_outbox" VALUES(1,'approval',1);
INSERT INTO "signoff_outbox" VALUES(2,'approval',4);
INSERT INTO "signoff_outbox" VALUES(3,'approval',5);
INSERT INTO "signoff_outbox" VALUES(4,'verification',1);
INSERT INTO "signoff_outbox" VALUES(5,'verification',3);
INSERT INTO "signoff_outbox" VALUES(6,'verification',4);
INSERT INTO "signoff_outbox" VALUES(7,'question',1);
INSERT INTO "signoff_outbox" VALUES(8,'question',2);
INSERT INTO "signoff_outbox" VALUES(9,'question',3);
INSERT INTO "signoff_outbox" VALUES(10,'outcome',1);
INSERT INTO "signoff_outbox" VALUES(11,'outcome',4);
INSERT INTO "signoff_outbox" VALUES(12,'outcome',5);
INSERT INTO "signoff_outbox" VALUES(13,'sample',1);
INSERT INTO "signoff_outbox" VALUES(14,'sample',4);
INSERT INTO "signoff_outbox" VALUES(15,'sample',5);
INSERT INTO "signoff_outbox" VALUES(16,'approval',6);
INSERT INTO "signoff_outbox" VALUES(17,'approval',7);
INSERT INTO "signoff_outbox" VALUES(18,'agent',1);
INSERT INTO "signoff_outbox" VALUES(19,'agent',3);
INSERT INTO "signoff_outbox" VALUES(20,'agent',4);
INSERT INTO "signoff_outbox" VALUES(21,'agent',5);
INSERT INTO "signoff_outbox" VALUES(22,'agent',6);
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200496094);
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
	requirements TEXT NOT NULL, 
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
	closed_at BIGINT, asked TEXT, for_requester BOOLEAN DEFAULT 0 NOT NULL, withdrawn_by TEXT, since TEXT, tenant TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_reviews" VALUES(1,'a9c1d4c52d285c85','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.601652Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"requester":false,"void":false}]',1796083200572917,1796688000572917,1796688000572917,NULL,'["bo"]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'eadf6e891cede3c0','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200583861,1796688000583861,1796688000583861,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'ee5e4a2f89a5bfd4','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200587226,1796688000587226,1796688000587226,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'b56061f548d71019','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200593070,NULL,NULL,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'95587589131d324d','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200599583,1796688000599583,1796688000599583,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'e8dd7f2fbb195929','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200610280,1796688000610280,1796688000610280,NULL,'["ana"]',0,NULL,NULL,NULL);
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
	resume_at BIGINT, 
	erased_at BIGINT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, state_version INTEGER DEFAULT '1' NOT NULL, returns TEXT, has_children BOOLEAN DEFAULT 0 NOT NULL, watched BOOLEAN DEFAULT 0 NOT NULL, version BIGINT DEFAULT '0' NOT NULL, tenant TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'97c9cc8e5f61ad48ca41e3b6a5972ad384cf0eaa4f59610be99f3965d723f9c4',NULL,NULL,NULL,NULL,1796083200547388,1796083200601652,NULL,NULL,NULL,NULL,0,0,NULL,0,0,6505237258079962317,NULL);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'98b4f69dbba77aa970e27777bd47f04f40b11e36d0d7ebb0b93c8a7328452c92',NULL,NULL,NULL,NULL,1796083200580518,1796083200583861,NULL,NULL,NULL,NULL,0,0,NULL,0,0,8385815172091667483,NULL);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'17b94c1573ea2da9413ce99074f2dfd354e2e5f78453e16b1e81d3317e9ec739',NULL,NULL,NULL,NULL,1796083200585973,1796083200587226,NULL,NULL,NULL,NULL,0,0,NULL,0,0,4669450930867338707,NULL);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'3eb9ac583cbce844a9ee233063acfff51ad2462ed9a18ddab5376dcf4e6c1dcd',NULL,NULL,NULL,NULL,1796083200590225,1796083200593070,NULL,NULL,NULL,NULL,0,0,NULL,0,0,7961254131031924354,NULL);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'cb50715bb28c4bc1dcf335a55829ea8889b4345fd469734588b6de9458fa1990',NULL,NULL,NULL,NULL,1796083200595171,1796083200600698,NULL,NULL,NULL,NULL,0,0,NULL,0,0,8325274356905989871,NULL);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'c6443f33d5c5c979f8f0d92a807935944084c6b3abd21978e77874cf9245c20c',NULL,NULL,1796083200613673,NULL,1796083200606341,1796083200614953,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,7292041179589041990,NULL);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_settings (
	version BIGINT NOT NULL
);
INSERT INTO "signoff_settings" VALUES(6607571957896031598);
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
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'5e5502ff573fff8e6098b5fbfad686b50a651c99efaaf0e009fc61aa03c5ef2b',1796083200496094,NULL);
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
	created_at BIGINT NOT NULL, holder TEXT, overtaken TEXT, result_type TEXT, native TEXT, tenant TEXT, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'1a882561f891b8d7b8c617f3',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200554613,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'a9c1d4c52d285c85',0,NULL,NULL,NULL,NULL,0,0,1796083200572917,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'eadf6e891cede3c0',1,'5fffae8686fe7d4041575f81',NULL,NULL,NULL,0,0,1796083200582528,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'ee5e4a2f89a5bfd4',0,NULL,NULL,NULL,NULL,0,0,1796083200587226,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'b56061f548d71019',1,'3599a67b0a7a03746f30a9c5',NULL,NULL,NULL,0,0,1796083200591968,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'d6291ff933e65ccf0c1a8caf',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200596949,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200606341,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200610280,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'e8dd7f2fbb195929',0,NULL,NULL,NULL,NULL,0,0,1796083200610280,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200613673,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200554613);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200582528);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200587226);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200591968);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200596949);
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
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
CREATE INDEX signoff_steps_tenant ON signoff_steps (tenant, tool, created_at) WHERE tenant IS NOT NULL;
CREATE INDEX signoff_reviews_tenant ON signoff_reviews (tenant, tool, closed_at) WHERE tenant IS NOT NULL;
COMMIT;
