BEGIN TRANSACTION;
CREATE TABLE consultation_capability_uses (
	id INTEGER NOT NULL,
	thread_id VARCHAR(32) NOT NULL,
	message_id INTEGER NOT NULL,
	capability TEXT NOT NULL,
	arguments TEXT NOT NULL,
	denied TEXT,
	at DATETIME DEFAULT CURRENT_TIMESTAMP NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(thread_id) REFERENCES consultation_threads (id)
);
INSERT INTO "consultation_capability_uses" VALUES(1,'th_2ead9eb77f1d5e9a715709ca',1,'catalogue_search','{"query":"","max_price":null}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(2,'th_2ead9eb77f1d5e9a715709ca',1,'catalogue_search','{"query":"","max_price":null}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(3,'th_2ead9eb77f1d5e9a715709ca',1,'inventory_lookup','{"product":"paper-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(4,'th_2ead9eb77f1d5e9a715709ca',1,'inventory_lookup','{"product":"lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(5,'th_2ead9eb77f1d5e9a715709ca',1,'inventory_lookup','{"product":"task-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(6,'th_2ead9eb77f1d5e9a715709ca',3,'catalogue_search','{"query":"","max_price":null}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(7,'th_2ead9eb77f1d5e9a715709ca',3,'catalogue_search','{"query":"","max_price":null}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(8,'th_2ead9eb77f1d5e9a715709ca',3,'inventory_lookup','{"product":"paper-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(9,'th_2ead9eb77f1d5e9a715709ca',3,'delivery_estimate','{"product":"paper-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(10,'th_2ead9eb77f1d5e9a715709ca',3,'inventory_lookup','{"product":"paper-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(11,'th_2ead9eb77f1d5e9a715709ca',3,'delivery_estimate','{"product":"paper-lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(12,'th_2ead9eb77f1d5e9a715709ca',3,'inventory_lookup','{"product":"lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(13,'th_2ead9eb77f1d5e9a715709ca',3,'delivery_estimate','{"product":"lamp"}',NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_capability_uses" VALUES(14,'th_2ead9eb77f1d5e9a715709ca',3,'delivery_estimate','{"product":"lamp"}',NULL,'2026-12-25 12:12:13');
CREATE TABLE consultation_messages (
	thread_id VARCHAR(32) NOT NULL,
	id INTEGER NOT NULL,
	request_id VARCHAR(64) NOT NULL,
	actor VARCHAR(16) NOT NULL,
	text TEXT NOT NULL,
	reply_to INTEGER,
	"plan" JSON,
	at DATETIME DEFAULT CURRENT_TIMESTAMP NOT NULL,
	PRIMARY KEY (thread_id, id),
	UNIQUE (thread_id, request_id),
	FOREIGN KEY(thread_id) REFERENCES consultation_threads (id)
);
INSERT INTO "consultation_messages" VALUES('th_2ead9eb77f1d5e9a715709ca',1,'f3393e0427944dcd816170c938f1ba1b','customer_agent','a lamp under $60',NULL,NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_messages" VALUES('th_2ead9eb77f1d5e9a715709ca',2,'reply:1','service_agent','These fit:
• Paper lantern lamp, $34.00
• Dome table lamp, $49.00
• Task desk lamp, $58.00',1,'{"topic": "offer", "products": ["paper-lamp", "lamp", "task-lamp"], "by": null, "quantity": 1, "alternatives": []}','2026-12-25 12:12:13');
INSERT INTO "consultation_messages" VALUES('th_2ead9eb77f1d5e9a715709ca',3,'d03af33fb148472ebc3c1da4eea64789','human','can the cheaper one arrive by Friday?',NULL,NULL,'2026-12-25 12:12:13');
INSERT INTO "consultation_messages" VALUES('th_2ead9eb77f1d5e9a715709ca',4,'reply:3','service_agent','No, the Paper lantern lamp ($34.00) cannot arrive by Friday 6 March. Ordered today, it comes on Sunday 8 March.
The Dome table lamp ($49.00) can, on Thursday 5 March.',3,'{"topic": "delivery", "products": ["paper-lamp"], "by": "2026-03-06", "quantity": 1, "alternatives": ["lamp", "task-lamp"]}','2026-12-25 12:12:13');
CREATE TABLE consultation_schema (
	version INTEGER NOT NULL
);
INSERT INTO "consultation_schema" VALUES(1);
CREATE TABLE consultation_threads (
	id VARCHAR(32) NOT NULL,
	request_id VARCHAR(64) NOT NULL,
	length INTEGER NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (request_id)
);
INSERT INTO "consultation_threads" VALUES('th_2ead9eb77f1d5e9a715709ca','f3393e0427944dcd816170c938f1ba1b',4);
COMMIT;
