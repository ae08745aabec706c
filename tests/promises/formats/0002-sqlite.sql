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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200492838,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','rdHPzNkiJO_ZFZ4fyKl6Ig','18c24c1e1ca590dcd9f67d72d104174a337d70f6675a6c936480857d2bc5e59e');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200547817,NULL,NULL,NULL,'{"goal":"The approval"}','XGoEEAtnoVkSqStRE8DFrg','8f4c1a5a7197434a2cfd0fba3097e50b436fbdba87bc66a87d1973580b896e73');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200556066,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','nsCGVP1PXgglRnVhckyPXQ','67185b8dd5a0b7dd6e587f8bf903bfdb770b53fe553e1d845b8ab054125e58bc');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200575737,NULL,1,NULL,'{"tool":"refund"}','xtrQfLc7BtVeLxvYB0aUFA','008b878421b1dbafc02133fc87586ea97af9be3c21fab97023267b181d34290d');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200577330,NULL,2,'445795dec032d584','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','buh_2SMGcPLSgapblkRUjQ','cf292963be331b352bd387b219f196517810e2dea782d8515bfa2f6777b2e159');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200577330,NULL,NULL,NULL,'{}','DD6TFmHdAkeZLocFTpWsOw','3565c40ba94873af8d38ce69f57479ab6902142f3b9e49000e7f8434d28ae729');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200587579,NULL,NULL,NULL,'{"goal":"The verification"}','myCwMq64FlYvi2HNir-WxQ','d76c6eed31f88067357adbf8601135ee368c9af8589f657c950b818a9658a55d');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200590213,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','ubFrUZc2MonVVhy3afiWDQ','ed39236924782bcb10a5bf144fe400ea979fd0cfc1a8b9da82c0cf4d0f06f008');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200591871,NULL,1,'3bdcd6ca48edc7f1','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','SbkY1y7VcolGj--xFYjSng','fe64cfa91e762f242824250063d55da9bb2d628c0c13d93c6f717cd828c76d89');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200591871,NULL,NULL,NULL,'{}','ZKds3p_Gb4NagNQHK2QDGQ','5faadee9e49af881cf1dfab935dba5ad102cd3679133748d06f3b8a474e11ba6');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200594311,NULL,NULL,NULL,'{"goal":"The question"}','CEjAKPlGktOKA1R-9KXa8Q','5e9a62dff41ece642286c8439a1732e1140ab66fd41d005ce753def4bc92b021');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200595601,NULL,1,'4a5ae93b5f6a241e','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','9W8vFRf9A3_DPFtBo0lREg','4961459fa79cfc8543af1ee13117ed74ff5425f5d575446d711605bf137ddf7e');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200595601,NULL,NULL,NULL,'{}','YHensm6Xgbcc4RKxagV4TA','9924bb561aee1a67f54ba9de56414dd3464fcdec89355ca6ed7fdc8090c3810e');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200598761,NULL,NULL,NULL,'{"goal":"The outcome"}','iyUVn--8X6RkeHMNhpQmgA','eee23e623773b32ec5044bd9940b1e4f48fcc94454970d55d5db98e2bae4a55f');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200600822,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','o3MCFjsI2f9JGt8x1MriIA','c8b4c1c29a1acae4034c0c57a28dc3814b1e979bb6cb831291c69d2ba6959546');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200601959,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','KQ8VQawxSMA7XHNplZTVMQ','365233ccd3ac537a1d71a8d8935558c0f48a51e912570d070c5c665e0241ea33');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200601959,NULL,1,'dd7560ea63d91a9e','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','m3ovyEodYxXNgZD-Je3zlw','3b94e9da312b0060aa1ac283932a3d658bf057faebd5e7fb69f8147e994e02f8');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200601959,NULL,NULL,NULL,'{}','NEx1X4T9PdqTH59xIcCMPg','4b33ee9d660896f9cd29eb4f4ee48155934a88c402923a1a7f843a3b2fab30c8');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200605947,NULL,NULL,NULL,'{"goal":"The sample"}','2-MU6GHFCdc-6FLSZ8bEDg','8a6a1b2fe6de88b9ee5a771876f04c18041a42f01c06468da39e82e16932e38b');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200607846,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','zsExDQOY5Idi_nW3wrIeiA','e07f8d8efa4e1bf513f9f0b4c9baafd15e02235e91c5f65d5e1bd4c9d6d6242e');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200610586,NULL,1,NULL,'{"tool":"invoice"}','9kiBHgPU6gfn9IuLhaML_Q','3320a77c2a837faac2f30772b04a3ced01457a48df5b071c345cf82c3c8d03b1');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200610586,NULL,1,'bd55610fc0d05609','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','WFkbtVXpO3trpxa2Tv4o7A','5a0c17d94ff74aaea97640f1bde48947cdfa4586382c170a61041232b5308786');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200611829,NULL,NULL,NULL,'{}','TZlFa-QJWj2_4rxk-2YTSg','29895be48cbcbf505c7042051a693f640764aa859fb93809f87428d85ad242b6');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200612833,'ana',2,'445795dec032d584','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','ms532tvBvwfmv8adslWXRg','287f0db07f7be27e20ec8ddefc94c8a6bcf5714d8d7ec87bc7186e88d0ee61e2');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200612833,NULL,2,'445795dec032d584','{"reviewers":"finance","stage":2}','cea4Nyp2MgL0Dl86Wb2BTw','84ca5044bd4a94b28d43662ceb7e128a3eb552b2440d30ba1e336ffcd1a663f9');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200617951,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','1yFX6s8jF0-wMiLD-e1XpQ','36c373db382fec31887304183916b859ac18b599100b75e7e3ca6160b47b1ca4');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200623916,NULL,2,NULL,'{"role":"assistant"}','VUa_H5kEfsWxvU7FkF0b7A','36c4ad5f13657834e677d08c586509e183bde4cd36e9fda6aedf3633aaa8b3dc');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200623916,NULL,3,'68b5f0686f167b36','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','Eof3P6MPNrx7iw_e6n2RwA','d76366a449dabd081dd5030bd9f9f80b253dc10d1639132e5b1b02f8341a48e6');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200623916,NULL,NULL,NULL,'{}','U8ITb83dqGfgVVX5bMpgmw','8d64a2cd7ed11135528e6e725ead70819ad3acbd35ef044a4280dc99fb29d95b');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200627579,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','PYd4wzHtG3NPpYOd2r6U0g','542baf54f9d1025bad31ea8db6bdef644f942c4c5f9d0e9fcddb3c6a8c1050e7');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200628550,'ana',NULL,NULL,'{"via":"python"}','qTaYRqbVvnbVYfIzE529cw','6929a8ce30c4f8ca9bae453b32138d5267f4c3f9f2fb13278c8909d8e16a2c46');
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200492838);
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
	closed_at BIGINT, asked TEXT, for_requester BOOLEAN DEFAULT 0 NOT NULL, withdrawn_by TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_reviews" VALUES(1,'445795dec032d584','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.612833Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"requester":false,"void":false}]',1796083200577330,1796688000577330,1796688000577330,NULL,'["bo"]',0,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'3bdcd6ca48edc7f1','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200591871,1796688000591871,1796688000591871,NULL,'[]',0,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'4a5ae93b5f6a241e','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200595601,1796688000595601,1796688000595601,NULL,'[]',0,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'dd7560ea63d91a9e','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200601959,NULL,NULL,NULL,'[]',0,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'bd55610fc0d05609','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200610586,1796688000610586,1796688000610586,NULL,'[]',0,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'68b5f0686f167b36','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200623916,1796688000623916,1796688000623916,NULL,'["ana"]',0,NULL);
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
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, state_version INTEGER DEFAULT '1' NOT NULL, has_children BOOLEAN DEFAULT 0 NOT NULL, watched BOOLEAN DEFAULT 0 NOT NULL, version BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'84ca5044bd4a94b28d43662ceb7e128a3eb552b2440d30ba1e336ffcd1a663f9',NULL,NULL,NULL,NULL,1796083200547817,1796083200612833,NULL,NULL,NULL,NULL,0,0,0,0,5294204171107511361);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'5faadee9e49af881cf1dfab935dba5ad102cd3679133748d06f3b8a474e11ba6',NULL,NULL,NULL,NULL,1796083200587579,1796083200591871,NULL,NULL,NULL,NULL,0,0,0,0,9097651179860359167);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'9924bb561aee1a67f54ba9de56414dd3464fcdec89355ca6ed7fdc8090c3810e',NULL,NULL,NULL,NULL,1796083200594311,1796083200595601,NULL,NULL,NULL,NULL,0,0,0,0,8727835822174668201);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'4b33ee9d660896f9cd29eb4f4ee48155934a88c402923a1a7f843a3b2fab30c8',NULL,NULL,NULL,NULL,1796083200598761,1796083200601959,NULL,NULL,NULL,NULL,0,0,0,0,5812895138129813734);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'29895be48cbcbf505c7042051a693f640764aa859fb93809f87428d85ad242b6',NULL,NULL,NULL,NULL,1796083200605947,1796083200611829,NULL,NULL,NULL,NULL,0,0,0,0,5325876040324724681);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'6929a8ce30c4f8ca9bae453b32138d5267f4c3f9f2fb13278c8909d8e16a2c46',NULL,NULL,1796083200627579,NULL,1796083200617951,1796083200628550,NULL,NULL,NULL,NULL,NULL,0,0,0,6210146094321890451);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_settings (
	version BIGINT NOT NULL
);
INSERT INTO "signoff_settings" VALUES(7173704985506904346);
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
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'18c24c1e1ca590dcd9f67d72d104174a337d70f6675a6c936480857d2bc5e59e',1796083200492838,NULL);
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
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'100d9039cd72123c170297c1',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200556066,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'445795dec032d584',0,NULL,NULL,NULL,NULL,0,0,1796083200577330,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'3bdcd6ca48edc7f1',1,'2a9fe97c706e1960e8fb7fa3',NULL,NULL,NULL,0,0,1796083200590213,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'4a5ae93b5f6a241e',0,NULL,NULL,NULL,NULL,0,0,1796083200595601,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'dd7560ea63d91a9e',1,'e53246dab0372c636370d11c',NULL,NULL,NULL,0,0,1796083200600822,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'c86dbaa71bb17593c4d071ee',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200607846,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200617951,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200623916,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'68b5f0686f167b36',0,NULL,NULL,NULL,NULL,0,0,1796083200623916,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200627579,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200556066);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200590213);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200595601);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200600822);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200607846);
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
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
COMMIT;
