#include "examine.h"
#include "exported_seeds.h"
#include "formats/foreign.h"
#include "mutate.h"

static void run(struct bytes input)
{
    examine_as(&trace_event_format, input, &examine_warily);
}

// Its quotes are single.
static void add_json(const char *text)
{
    AUTO_FREE char *json = memory_copy_string(text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    fuzz_add_text(json);
}

static void make_seeds(void)
{
    add_json(
        "[{'ph':'M','name':'thread_name','pid':'gpu','tid':'s','args':{'name':'copy'}},\n"
        "{'ph':'X','name':'k\\u00e9\\ud83d\\udc1f\\n','pid':'gpu','tid':'s','ts':'1e1','dur':2.5},"
        "{'ph':'B','name':'a','ts':10},{'ph':'X','name':'b','ts':11,'dur':9}, /* overlaps */"
        "{'ph':'E','name':'a','ts':14},{'ph':'i','name':'tick','ts':12,'s':'g'},"
        "{'ph':'C','name':'memory','ts':11,'args':{'value':-1.5,'free':'7'}},");
    add_json(
        "[{'ph':'b','cat':'c','name':'load','id':1,'ts':10},"
        "{'ph':'b','cat':'c','name':'part','id2':{'local':'0x2'},'scope':'s','ts':11},"
        "{'ph':'n','cat':'c','id':1,'ts':12},{'ph':'e','cat':'c','name':'load','id':1,'ts':13},"
        "{'ph':'X','name':'Total x','ts':0,'tdur':4,'args':{'avg ms':1}}]");
    add_json("[{'ph':'P','name':'Profile','id':'0x1','ts':10,'args':{'data':{'startTime':10}}},"
             "{'ph':'P','name':'ProfileChunk','id':'0x1','ts':20,'args':{'data':{'cpuProfile':{"
             "'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2]},"
             "{'id':2,'callFrame':{'functionName':'','url':'a.js','lineNumber':0}},"
             "{'id':3,'parent':2,'callFrame':{'functionName':'f','url':'a.js','lineNumber':4}}],"
             "'samples':[2,3]},'timeDeltas':[5,-1]}}}]");
    add_json("{'traceEvents':[{'ph':'P','name':'p','ts':9,'stack':['main','f']}],"
             "'samples':[{'tid':1,'cpu':0,'ts':11,'sf':2,'weight':3,'name':'cycles'}],"
             "'stackFrames':{'2':{'name':'leaf','parent':1},'1':{'name':'main','category':'app'}},"
             "'systemTraceEvents':'x','metadata':{'command':'app'}}");
    exported_seeds_add(&chrome_export);
}

static const char *const words[] = {
    "\"ph\":\"",  "\"ts\":",        "\"dur\":",         "\"tid\":",
    "\"pid\":",   "\"sf\":",        "\"parent\":",      "\"args\":{",
    "\"global\"", "\"CpuProfile\"", "\"process_name\"", "\\u",
    "e15",        "null",           "4611686018427387", "9223372036854775807",
    NULL};

const struct fuzz_target fuzz_trace_event = {run, make_seeds, words, .seeded_mutations = 200,
                                             mutate_text};
