// Prints the library's answers as JSON, for test_csharp.py to judge.
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;
using EncounterKit;

// As JsonUtility: public fields, by their exact names.
var resolver = new DefaultJsonTypeInfoResolver { Modifiers = { WithoutProperties } };
var options = new JsonSerializerOptions { IncludeFields = true, TypeInfoResolver = resolver };
string text = File.ReadAllText(args[1]);
object answer = args[0] switch
{
    "vectors" => Vectors(JsonNode.Parse(text)),
    "export" => Export(JsonSerializer.Deserialize<EncounterKitExport>(text, options)),
    "lookout" => Covered(JsonSerializer.Deserialize<EncounterKitExport>(text, options)),
    "waits" => Waits(JsonSerializer.Deserialize<EncounterKitExport>(text, options)),
    _ => throw new ArgumentException(args[0]),
};
Console.WriteLine(JsonSerializer.Serialize(answer, options));

void WithoutProperties(JsonTypeInfo type)
{
    if (type.Type.Namespace == "EncounterKit" && type.Kind == JsonTypeInfoKind.Object)
        foreach (var member in type.Properties.Where(each => type.Type.GetField(each.Name) == null).ToList())
            type.Properties.Remove(member);
}

object Export(EncounterKitExport export) => new
{
    export,
    unserializable = Unserializable(typeof(EncounterKitExport)).Distinct(),
    posts = export.rules.actors.Where(actor => actor.patrol.legs.Length > 0).ToDictionary(
        actor => actor.name,
        actor => Steps(export).Select(time => EncounterKitPatrolRule.At(actor, time).feet)),
    facings = export.rules.actors.Where(actor => actor.patrol.enabled).ToDictionary(
        actor => actor.name, actor => Facings(actor, Steps(export))),
};

// By the manual's example, which the test puts beside this file.
IEnumerable<bool> Covered(EncounterKitExport export)
{
    var head = export.rules.player.position + new EncounterKitVector(0, export.rules.player.sight_height, 0);
    return Steps(export).Select(time => Lookout.Covers(export.rules.actors[0], time, head));
}

// When each thing is done by a player who stays at the start.
Dictionary<string, double> Waits(EncounterKitExport export)
{
    var (mission, times, now) = (new EncounterKitMission(export.rules, (_, _) => false), new Dictionary<string, double>(), 0.0);
    mission.Done += (kind, _) => times[kind] = now;
    for (; now < 20; now += 1 / 60.0) mission.Visit(export.rules.player.position, now, true);
    return times;
}

IEnumerable<double> Steps(EncounterKitExport export) =>
    Enumerable.Range(0, (int)(export.rules.duration * 60)).Select(step => step / 60.0);

IEnumerable<EncounterKitVector> Facings(EncounterKitActorData actor, IEnumerable<double> times)
{
    var facing = EncounterKitPatrolRule.At(actor, 0).facing;
    foreach (double time in times)
    {
        var wanted = EncounterKitPatrolRule.At(actor, time).facing;
        yield return facing = EncounterKitPatrolRule.TurnedTowards(facing, wanted, actor.patrol.turn_rate / 60);
    }
}

IEnumerable<string> Unserializable(Type type)
{
    if (type.IsArray) type = type.GetElementType();
    if (type.IsPrimitive || type == typeof(string)) return [];
    bool isMarked = type.IsDefined(typeof(SerializableAttribute), false);
    if (!isMarked || type.IsArray || type.IsGenericType) return [type.Name];
    return type.GetFields().SelectMany(field => Unserializable(field.FieldType));
}

object Vectors(JsonNode file)
{
    IEnumerable<object> Each(string name, Func<JsonNode, object> ask) => file[name].AsArray().Select(ask);
    return new
    {
        spiral = Each("spiral", c => new
        {
            point = Mirrored(EncounterKitSpiralRule.Point(Spiral(c), V(c["start"]), V(c["end"]), N(c["progress"]))),
        }),
        pace = Each("pace", c => new
        {
            progress = EncounterKitSpiralRule.ProgressAt(Spiral(c), N(c["distance"]), N(c["share"])),
        }),
        sector = Each("sector", c => new
        {
            contains = EncounterKitSectorRule.Contains(Sector(c), V(c["eye"]), V(c["facing"]), V(c["point"])),
        }),
        patrol = Each("patrol", c => new { posts = c["posts"].AsArray().Select(post => Post(c, N(post["clock"]))) }),
        turn = Each("turn", c => new
        {
            turned = Mirrored(EncounterKitPatrolRule.TurnedTowards(V(c["facing"]), V(c["wanted"]), Degrees(c["most"]))),
        }),
        suspicion = Each("suspicion", c => new
        {
            next = EncounterKitSuspicionRule.Next(
                Sector(c), N(c["suspicion"]), (bool)c["sees"], (bool)c["hears"], N(c["distance"]), N(c["delta"])),
        }),
        hearing = Each("hearing", c => new
        {
            hears = EncounterKitSuspicionRule.Hears(Sector(c), N(c["distance"]), N(c["noise"]), (bool)c["is_muffled"]),
        }),
        lead = Each("lead", Lead),
        door = Each("door", c =>
        {
            double gap = EncounterKitDoorRule.Gap(Door(c), V(c["point"]));
            return new { gap = double.IsPositiveInfinity(gap) ? -1 : gap };
        }),
        mission = Each("mission", c => new { after = Visits(c) }),
        @throw = Each("throw", c => new
        {
            point = Mirrored(EncounterKitThrowRule.Point(V(c["hand"]), V(c["facing"]), N(c["seconds"]), N(c["gravity"]))),
        }),
    };
}

IEnumerable<object> Visits(JsonNode c)
{
    var rules = c.Deserialize<EncounterKitRulesData>(options);
    rules.doors = [.. c["doors"].AsArray().Select(Door)];
    foreach (var item in rules.items) (item.low.x, item.high.x) = (-item.high.x, -item.low.x);
    foreach (var stop in rules.stops.Append(rules.goal)) (stop.low.x, stop.high.x) = (-stop.high.x, -stop.low.x);
    var mission = new EncounterKitMission(rules, (from, to) => c["walls"].AsArray().Any(wall => Crosses(wall, from, to)));
    var deeds = new List<string>();
    mission.Done += (kind, id) => deeds.Add($"{kind} {id}");
    foreach (var visit in c["visits"].AsArray())
    {
        deeds.Clear();
        mission.Visit(V(visit["feet"]), N(visit["time"]), (bool)visit["using"]);
        mission.Suffer((string)visit["event"], "Guard");
        yield return new { deeds = string.Join(", ", deeds), opened = string.Join(", ", mission.Opened), at_hand = mission.AtHand };
    }
}

bool Crosses(JsonNode wall, EncounterKitVector from, EncounterKitVector to)
{
    var (low, high, way) = (V(wall["low"]) - from, V(wall["high"]) - from, to - from);
    (double, double)[] slabs = [(low.x / way.x, high.x / way.x), (low.y / way.y, high.y / way.y), (low.z / way.z, high.z / way.z), (0, 1)];
    return slabs.Max(s => Math.Min(s.Item1, s.Item2)) <= slabs.Min(s => Math.Max(s.Item1, s.Item2));
}

EncounterKitDoorData Door(JsonNode c)
{
    var door = c.Deserialize<EncounterKitDoorData>(options);
    (door.position, door.facing) = (Mirrored(door.position), Mirrored(door.facing));
    return door;
}

object Post(JsonNode c, double clock)
{
    var patrol = c.Deserialize<EncounterKitPatrolRuleData>(options);
    patrol.sweep_angle = Degrees(c["sweep_angle"]);
    foreach (var leg in patrol.legs)
        (leg.start, leg.end, leg.facing) = (Mirrored(leg.start), Mirrored(leg.end), Mirrored(leg.facing));
    var post = EncounterKitPatrolRule.At(new EncounterKitActorData { patrol = patrol }, clock);
    return new { feet = Mirrored(post.feet), facing = Mirrored(post.facing), post.stood };
}

object Lead(JsonNode c)
{
    var (offset, velocity, speed, start) = (V(c["offset"]), V(c["velocity"]), N(c["speed"]), N(c["head_start"]));
    double time = EncounterKitLeadRule.Time(offset, velocity, speed, start);
    var aim = Mirrored(EncounterKitLeadRule.Aim(offset, velocity, speed, start));
    return new { time = double.IsPositiveInfinity(time) ? -1 : time, aim };
}

EncounterKitSpiralRuleData Spiral(JsonNode c)
{
    var spiral = c.Deserialize<EncounterKitSpiralRuleData>(options);
    spiral.phase = (float)Degrees(c["phase"]);
    return spiral;
}

EncounterKitSectorRuleData Sector(JsonNode c)
{
    var sector = c.Deserialize<EncounterKitSectorRuleData>(options);
    sector.radius = (float)N(c["radius"] ?? c["sight_range"]);
    sector.angle = (float)Degrees(c["angle"]);
    sector.vertical_angle = (float)Degrees(c["vertical_angle"]);
    sector.shape = (bool?)c["is_cone"] == true ? "CONE" : "FAN";
    return sector;
}

double N(JsonNode number) => (double?)number ?? 0;
double Degrees(JsonNode radians) => N(radians) * 180 / Math.PI;
EncounterKitVector V(JsonNode vector) => Mirrored(vector.Deserialize<EncounterKitVector>(options));
// The vectors are on Godot's axes, and Unity's X runs the other way.
EncounterKitVector Mirrored(EncounterKitVector v) => new(-v.x, v.y, v.z);
